# One call of a command: from R's values to a job, and from that to R's values.

.fail <- function(kind, ...) {
  stop(errorCondition(sprintf(...), class = c(sprintf("spoor_%s_error", kind), "spoor_error")))
}

.checked <- function(outcome) {
  if (is.character(outcome)) {
    kinds <- c("data", "unsuited", "usage", "file", "memory", "cancelled") # As in spoor.h.
    .fail(kinds[attr(outcome, "status")], "%s", .with_keywords(outcome))
  }
  outcome
}

.temporary <- function(job, name) {
  if (is.null(job$scratch)) {
    job$scratch <- tempfile("spoor-", tempdir(check = TRUE))
    dir.create(job$scratch)
  }
  file.path(job$scratch, name)
}

# Whole numbers in full, and others with the digits that give them back.
.number_text <- function(numbers) {
  text <- sprintf(ifelse(numbers == round(numbers) & abs(numbers) < 1e19, "%.0f", "%.15g"), numbers)
  inexact <- as.numeric(text) != numbers
  text[inexact] <- sprintf("%.17g", numbers[inexact])
  text
}

# Names may be numbers or factors. NA stays NA.
.as_text <- function(values) {
  if (!is.double(values) || is.object(values)) {
    return(enc2native(as.character(values)))
  }
  replace(rep(NA_character_, length(values)), !is.na(values), .number_text(values[!is.na(values)]))
}

.save_frame <- function(job, frame, name) {
  job$num_saved <- job$num_saved + 1L
  path <- .temporary(job, sprintf("%s-%d.tsv", name, job$num_saved))
  old <- options(scipen = 15) # Or position 100000 is written 1e+05.
  on.exit(options(old))
  utils::write.table(frame, path, quote = FALSE, sep = "\t", row.names = FALSE)
  path
}

# A value as on a command line. What the library reads only from files is saved first.
.words <- function(job, value, name) {
  if (inherits(value, "spoor_scan")) {
    return(value$directory)
  }
  if (is.data.frame(value)) {
    return(.save_frame(job, value, name))
  }
  if (length(value) == 0) .fail("usage", "`%s` is empty or NA", name)
  if (is.list(value)) {
    return(unlist(lapply(value, .words, job = job, name = name)))
  }
  .vector_words(value, name)
}

.vector_words <- function(value, name) {
  if (is.atomic(value) && anyNA(value)) .fail("usage", "`%s` is empty or NA", name)
  if (!any(is.character(value), is.numeric(value), is.factor(value))) {
    .fail("usage", "`%s` cannot take a value of class %s", name, class(value)[1])
  }
  words <- .as_text(value)
  at_home <- startsWith(words, "~/")
  replace(words, at_home, path.expand(words[at_home]))
}

.add_inputs <- function(job, inputs) {
  for (input in inputs) {
    if (inherits(input, "spoor_genotypes")) {
      .checked(.Call(.c_add_arrays, job$handle, input))
    } else if (all(is.array(input), !is.character(input))) {
      .fail("usage", "give an array its positions with haplotypes(), genotypes() or dosages()")
    } else if (inherits(input, "list")) {
      .add_inputs(job, input)
    } else {
      for (word in .words(job, input, "input")) .checked(.Call(.c_add_input, job$handle, word))
    }
  }
}

.check_numbers <- function(value, kind, name) {
  if (length(value) > 1 && !is.null(names(value))) {
    .fail("usage", "the names of `%s` would be lost; give it as the command takes it", name)
  }
  if (kind == "integer" && !is.object(value) && abs(value) > 2^53) {
    .fail("usage", "`%s` is too large for R to hold exactly; give it as text", name)
  }
}

# Returns the words.
.set <- function(job, option, kind, value) {
  name <- .r_name(option)
  words <- if (kind == "flag") list(NULL) else .words(job, value, name)
  if (kind == "flag" && !isTRUE(value)) .fail("usage", "`%s` is TRUE or FALSE", name)
  if (kind != "list" && length(words) != 1) {
    .fail("usage", "`%s` takes one value, not %d", name, length(words))
  }
  if (is.numeric(value)) .check_numbers(value, kind, name)
  for (word in words) .checked(.Call(.c_set, job$handle, option, word))
  words
}

.set_options <- function(job, values, kinds) {
  for (index in which(!vapply(values, is.null, NA))) {
    value <- values[[index]]
    option <- names(kinds)[index]
    kind <- kinds[[index]]
    if (isFALSE(value) && kind %in% c("flag", "table", "figure")) {
      next
    } else if (isTRUE(value) && kind == "table") {
      .checked(.Call(.c_keep, job$handle, option))
      job$has_several <- TRUE
    } else if (isTRUE(value) && kind == "figure") {
      job$figure <- .set(job, option, kind, .temporary(job, "figure.png"))
      job$has_several <- TRUE
    } else {
      job$given[[option]] <- .set(job, option, kind, value)
    }
  }
}

# A function that replaces the line of progress, if someone is watching.
.progress_line <- function() {
  in_jupyter <- isTRUE(getOption("jupyter.in_kernel"))
  line <- ""
  function(progress) {
    text <- paste("spoor:", progress[nzchar(progress)], recycle0 = TRUE, collapse = "")
    if (text != line && any(in_jupyter, interactive(), isatty(stderr()))) {
      blank <- strrep(" ", nchar(line))
      cat("\r", blank, "\r", text, sep = "", file = if (in_jupyter) stdout() else stderr())
      utils::flush.console()
      line <<- text
    }
  }
}

# The job has a thread of its own, so R is free to take an interrupt.
.await <- function(job) {
  show <- .progress_line()
  on.exit(show(""))
  .checked(.Call(.c_start, job$handle))
  waits <- 0
  repeat {
    news <- .Call(.c_await, job$handle)
    if (nzchar(news$notes)) {
      show("")
      notes <- strsplit(.with_keywords(news$notes), "\n", fixed = TRUE, useBytes = TRUE)[[1]]
      message(paste("spoor:", notes, collapse = "\n"))
    }
    if (news$finished) {
      return(.checked(news$failure))
    }
    waits <- waits + 1
    if (waits >= 5) show(news$progress)
  }
}

.returned <- function(job, product, output) {
  tables <- .Call(.c_tables, job$handle)
  names(tables) <- .r_name(names(tables))
  is_named <- !is.null(job$given[["output"]])
  if (!is.null(tables[["regions"]])) {
    scan <- .scan_result(tables, output, if (!is_named) job$scratch)
    if (!is_named) job$scratch <- NULL
    scan
  } else if (job$has_several) {
    if (!is.null(job$figure) && file.exists(job$figure)) tables$figure <- .read_figure(job$figure)
    structure(tables, class = "spoor_result")
  } else if (product == "figure") {
    if (is_named) invisible(.read_figure(output)) else .read_figure(output)
  } else if (product == "text" && !is_named) {
    readLines(output)
  } else if (is.null(tables[["table"]])) {
    invisible(output)
  } else {
    tables[["table"]]
  }
}

# `product` and `kinds`, which is named by option, are as spoor_describe gives them.
.run <- function(command, product, inputs, values, kinds) {
  job <- list2env(list(num_saved = 0L, has_several = FALSE, given = list()))
  job$handle <- .checked(.Call(.c_create, command))
  on.exit({
    .Call(.c_release, job$handle) # Cancels the job if it is still running.
    if (!is.null(job$scratch)) unlink(job$scratch, recursive = TRUE)
  })
  for (name in names(inputs)[nzchar(names(inputs))]) {
    known <- .r_name(names(kinds))
    nearest <- known[which.min(utils::adist(name, known))]
    .fail("usage", "%s has no argument `%s`; the nearest is `%s`", .r_name(command), name, nearest)
  }
  .add_inputs(job, inputs)
  .set_options(job, values, kinds)
  output <- job$given[["output"]]
  temporary <- c(directory = "scan", figure = "figure.png", text = "text")[product]
  if (is.null(output) && !is.na(temporary) && is.null(job$given[["shard"]])) {
    output <- .set(job, "output", "output", .temporary(job, temporary))
  }
  .await(job)
  .returned(job, product, output)
}

# Attaching must not hide R's own generics, so those three commands are called as spoor::merge.
.onAttach <- function(libname, pkgname) {
  rm(list = c("merge", "plot", "predict"), envir = as.environment(paste0("package:", pkgname)))
}
