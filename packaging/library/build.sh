#!/bin/sh
# usage: sh build.sh OUTPUT.so
# Builds the library that the Python and R packages carry, from the sources that are linked here.
#   CMAKE_ARGS                  more arguments for CMake, such as -DCMAKE_PREFIX_PATH=DIR
#   CMAKE_BUILD_PARALLEL_LEVEL  jobs (default: every core)
#   SPOOR_LIBRARY               a libspoor_bundled.so to take, in place of building one
set -eu
if [ -n "${SPOOR_LIBRARY:-}" ]; then
    exec cp "$SPOOR_LIBRARY" "$1"
fi
# The layout is that of a checkout, so that a compiler cache serves both.
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
trap 'exit 1' HUP INT TERM
cp -RL "$(dirname "$0")/." "$stage"
export CCACHE_BASEDIR="${CCACHE_BASEDIR:-$stage}"
unset MAKEFLAGS
# shellcheck disable=SC2086
if ! cmake -S "$stage" -B "$stage/build" --log-level=WARNING -DSPOOR_BUNDLE_ONLY=ON \
    ${CMAKE_ARGS:-}; then
    echo "spoor needs CMake, a C compiler and the libraries that docs/install.md lists." \
        "On Debian and Ubuntu, \`make setup\` in a checkout installs them." >&2
    exit 1
fi
cmake --build "$stage/build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target spoor_bundled
cp "$stage/build/libspoor_bundled.so" "$1"
