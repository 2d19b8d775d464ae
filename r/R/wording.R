# The names of commands and options, as R has them.

.r_name <- function(name) chartr(" -", "__", name)

# Turns --max-gap into `max_gap`, except in a quoted command line.
.with_keywords <- function(text) {
  pattern <- "`[^`]*`(*SKIP)(*FAIL)|(?<![^\\s(])(--[a-z][a-z0-9-]*|-o\\b)"
  found <- gregexpr(pattern, text, perl = TRUE, useBytes = TRUE)
  if (all(unlist(found) < 0)) {
    return(text)
  }
  regmatches(text, found) <- lapply(regmatches(text, found), function(options) {
    sprintf("`%s`", ifelse(options == "-o", "output", .r_name(substring(options, 3))))
  })
  Encoding(text) <- "unknown"
  text
}
