# What a command returns when that is more than a data frame.

# `scratch` is removed with the last copy of the result.
.scan_result <- function(tables, directory, scratch) {
  if (!is.null(directory)) tables$directory <- normalizePath(directory)
  keeper <- list2env(list(scratch = scratch, process = Sys.getpid()), parent = emptyenv())
  reg.finalizer(keeper, .remove_scratch)
  structure(tables, class = c("spoor_scan", "spoor_result"), keeper = keeper)
}

.remove_scratch <- function(keeper) {
  if (keeper$process == Sys.getpid()) unlink(keeper$scratch, recursive = TRUE)
}

.contents <- function(result) paste("Parts:", paste(names(result), collapse = ", "))

.main_rows <- function(result) if (length(result) > 0) utils::head(result[[1]], 10)

.result_text <- function(obj, ...) {
  paste(c(utils::capture.output(.main_rows(obj)), "", .contents(obj)), collapse = "\n")
}

.result_html <- function(obj, ...) {
  figure <- if (!is.null(obj[["figure"]])) .figure_html(obj[["figure"]])
  paste0(figure, repr::repr_html(.main_rows(obj)), "<p>", .contents(obj), "</p>")
}

print.spoor_result <- function(x, ...) {
  writeLines(.result_text(x))
  if (!is.null(x[["figure"]])) print(x[["figure"]])
  invisible(x)
}

plot.spoor_scan <- function(x, ...) plot(x, ...) # The command, which is not generic.

.read_figure <- function(path) {
  structure(class = "spoor_figure", list(
    data = readBin(path, "raw", file.size(path)), format = tolower(tools::file_ext(path))
  ))
}

.figure_text <- function(obj, ...) sprintf("<Figure: %s, %d bytes>", obj$format, length(obj$data))

# Figures are drawn at 300 dpi for a journal's page, and shown at 130.
.figure_html <- function(obj, ...) {
  data <- base64enc::base64encode(obj$data)
  switch(obj$format,
    png = sprintf(
      '<img src="data:image/png;base64,%s" width="%d">', data,
      (readBin(obj$data[17:20], "integer", endian = "big") * 130L) %/% 300L
    ),
    svg = sprintf('<img src="data:image/svg+xml;base64,%s">', data),
    html = sprintf(
      '<iframe srcdoc="%s" style="width:100%%;height:80vh;border:0"></iframe>',
      gsub('"', "&quot;", gsub("&", "&amp;", rawToChar(obj$data), fixed = TRUE), fixed = TRUE)
    )
  )
}

# On the graphics device, which is where RStudio and knitr look.
print.spoor_figure <- function(x, ...) {
  if (x$format == "png" && requireNamespace("png", quietly = TRUE)) {
    grid::grid.newpage()
    grid::grid.raster(png::readPNG(x$data, native = TRUE))
  } else {
    writeLines(c(.figure_text(x), if (x$format == "png") "Install the package png to see it here."))
  }
  invisible(x)
}
