/* Annotation in GFF3 or GTF. */
#pragma once

#include "io/format.h"
#include "model/genes.h"

/* Its content is a spoor_genes. A gene keeps the transcript that is tagged as canonical, or else
 * the one with the longest coding sequence, or else the longest. */
extern const spoor_format spoor_genes_format;
