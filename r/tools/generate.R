# Writes a function and a help page for each command that the library describes.

argument_names <- function(options) {
  names <- .r_name(options$option)
  ifelse(make.names(names) == names, names, sprintf("`%s`", names))
}

# Separated by commas, in lines that fit a help page.
fill <- function(items) {
  lines <- strwrap(toString(gsub(" ", "\1", items)), 80, prefix = "  ")
  paste0("(\n", paste(gsub("\1", " ", lines), collapse = "\n"), "\n)")
}

formals_text <- function(options) {
  defaults <- ifelse(options$type == "flag", "FALSE", "NULL")
  fill(c("...", paste(argument_names(options), "=", defaults)))
}

function_text <- function(command, options) {
  sprintf(
    '%s <- function%s {\n.run("%s", "%s", list(...), list%s, c%s)\n}\n',
    .r_name(command$command), formals_text(options), command$command, command$product,
    fill(argument_names(options)), fill(sprintf('"%s" = "%s"', options$option, options$type))
  )
}

rd <- function(text) {
  gsub("`([^`]*)`", "\\\\verb{\\1}", gsub("([\\\\%{}])", "\\\\\\1", .with_keywords(text)))
}

option_help <- function(options) {
  part <- function(form, text) ifelse(is.na(text), "", sprintf(form, text))
  paste0(
    ifelse(options$type == "list", part("%s, or a vector of them: ", options$value),
      part("%s: ", options$value)
    ),
    options$help, part("; one of %s", options$choices), part(" (default %s)", options$default),
    ifelse(options$type %in% c("table", "figure"), ". `TRUE` returns it, in a list.", ".")
  )
}

products <- c(
  table = "A data frame.",
  directory = "A list of `regions`, `windows`, the other tables and their `directory`.",
  figure = "A figure, which shows itself when printed.",
  text = "The lines of text, or the path of `output` if that is given.",
  file = "The path of `output`.",
  any = "What the job would have returned."
)

page_text <- function(command, options, columns) {
  name <- .r_name(command$command)
  items <- function(names, helps) sprintf("\\item{%s}{%s}", names, rd(helps))
  c(
    sprintf("\\name{%s}\n\\alias{%s}\n\\title{%s}", name, name, rd(command$summary)),
    sprintf("\\description{%s}", rd(command$description)),
    sprintf("\\usage{\n%s%s\n}", name, formals_text(options)),
    "\\arguments{",
    items("...", sprintf("The inputs, as in `spoor %s %s`.", command$command, command$usage)),
    items(.r_name(options$option), option_help(options)),
    "}\n\\value{",
    rd(products[[command$product]]),
    items(columns$column, ifelse(is.na(columns$help), "As named.", columns$help)),
    "}\n\\seealso{\\link{spoor-package}}"
  )
}

write_commands <- function(describe, package) {
  commands <- describe("commands")
  options <- describe("options")
  columns <- describe("columns")
  save <- function(lines, ...) writeLines(lines, file.path(package, ...), useBytes = TRUE)
  unlink(file.path(package, "man", "command-*.Rd"))
  code <- "# Generated from the library's description of its commands."
  for (index in seq_len(nrow(commands))) {
    command <- commands[index, ]
    own <- function(rows) rows[rows$command == command$command, ]
    code <- c(code, function_text(command, own(options)))
    page <- page_text(command, own(options), own(columns))
    save(page, "man", sprintf("command-%s.Rd", .r_name(command$command)))
  }
  save(code, "R", "commands.R")
}
