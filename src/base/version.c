#include <spoor/spoor.h>

const char *spoor_version(void)
{
    return SPOOR_VERSION;
}
