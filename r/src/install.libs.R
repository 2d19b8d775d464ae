# R runs this after compiling, and before it reads R/ and man/. So the commands' functions and
# pages can be written here, from the library's description of them.
local({
  place <- function(file, folder) {
    folder <- file.path(R_PACKAGE_DIR, folder)
    dir.create(folder, showWarnings = FALSE)
    stopifnot(file.copy(file, folder, overwrite = TRUE))
    file.path(folder, file)
  }
  place("libspoor_bundled.so", "lib")
  if (file.exists("symbols.rds")) place("symbols.rds", "libs")
  glue <- dyn.load(place("spoor.so", "libs"))
  source("../R/wording.R", local = TRUE)
  source("../tools/generate.R", local = TRUE)
  write_commands(function(part) .Call(getNativeSymbolInfo("describe", glue), part), "..")
  dyn.unload(glue[["path"]])
})
