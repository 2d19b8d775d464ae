#include "io/input/unrecognised.h"

#include <string.h>

#include "base/memory.h"
#include "io/beside.h"

#define CALL_EXTENSIONS ".pgen .bed .ped " SPOOR_GENO_EXTENSIONS

static const char *verdict_by_content(const spoor_stream *stream)
{
    static const struct {
        const char *magic, *verdict;
    } others[] = {
        {"BZh", "is compressed with bzip2; use bgzip or gzip"},
        {"\xFD\x37zXZ", "is compressed with xz; use bgzip or gzip"},
        {"PK\3\4", "is a zip archive or a spreadsheet; give the text file itself"},
        {"\x1F\x8B", "is compressed twice; decompress it once"},
        {"\xFF\xFE", "is UTF-16; save it as UTF-8 text"},
        {"\xFE\xFF", "is UTF-16; save it as UTF-8 text"},
        {"TBI\1", "is an index; give the file that it belongs to"},
        {"CSI\1", "is an index; give the file that it belongs to"},
        {"BAM\1", "holds reads; call genotypes from them first"},
        {"CRAM", "holds reads; call genotypes from them first"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(others); index++) {
        if (memcmp(stream->data, others[index].magic, strlen(others[index].magic)) == 0) {
            return others[index].verdict;
        }
    }
    const size_t length = strcspn(stream->data, "\r\n");
    return length > 20 && strspn(stream->data, "0129 \t") == length
               ? "is in no known format; it looks like genotypes for XP-CLR or LEA, so give the "
                 "VCF that they were made from"
               : NULL;
}

static const char *name_verdict(const spoor_stream *stream)
{
    const char *name = stream->name;
    if (stream->size == 0) {
        return "is empty";
    }
    if (memcmp(stream->data + 16, "bgen", 4) == 0 || spoor_has_extension(name, ".bgen ")) {
        return "is BGEN; convert it with plink2 --bgen FILE.bgen ref-first --sample FILE.sample "
               "--make-pgen";
    }
    if (spoor_has_extension(name, ".tsz .tszip ") ||
        (memcmp(stream->data, "PK\3\4", 4) == 0 && memcmp(stream->data + 30, ".zgroup", 7) == 0)) {
        return "is a tree sequence that tszip compressed; unpack it with tsunzip FILE.trees.tsz";
    }
    const char *verdict = verdict_by_content(stream);
    if (verdict == NULL && spoor_has_extension(name, ".tped ")) {
        return "is PLINK's .tped, with letters for alleles; convert it with plink --tfile FILE "
               "--make-bed";
    }
    if (verdict == NULL && spoor_has_extension(name, ".bed ")) {
        return "is not PLINK's .bed; give a BED file of intervals to --mask, --exclude or --region";
    }
    return verdict;
}

int spoor_fail_unrecognised(const spoor_stream *stream, size_t num_inputs, spoor_error *error)
{
    const char *verdict = name_verdict(stream);
    if (verdict != NULL) {
        return spoor_fail(error, SPOOR_ERR_DATA, "%s %s", stream->name, verdict);
    }
    /* As when --map chr*.map leaves all maps but the first among the inputs. */
    return spoor_fail(
        error, SPOOR_ERR_DATA,
        "%s is in no known format: VCF, BCF, PLINK, EIGENSTRAT, ms output, aligned FASTA, "
        ".trees, Beagle, sync, a haplotype table, or a count table with its header%s",
        stream->name,
        num_inputs > 1 ? "; if it is a map or the like, repeat its option before each file" : "");
}

int spoor_check_not_sidecar(const char *path, spoor_error *error)
{
    spoor_text calls = {0};
    int status = SPOOR_OK;
    if (spoor_has_extension(path, ".bim .fam .pvar .psam .snp .ind ") &&
        spoor_find_beside(path, CALL_EXTENSIONS, &calls)) {
        status = spoor_fail(error, SPOOR_ERR_USAGE, "%s has no genotypes; give %s, and it is found",
                            path, calls.data);
    }
    status = calls.failed ? spoor_no_memory(error) : status;
    spoor_text_free(&calls);
    return status;
}

int spoor_fail_unreadable(const char *path, int error_number, spoor_error *error)
{
    spoor_text named = {0};
    spoor_text calls = {0};
    spoor_text_printf(&named, "%s.any", path);
    const bool is_stem = !named.failed && spoor_find_beside(named.data, CALL_EXTENSIONS, &calls);
    spoor_fail(error, SPOOR_ERR_IO, "%s: %s%s%s", path, strerror(error_number),
               is_stem ? "; give " : "", is_stem ? calls.data : "");
    spoor_text_free(&named);
    spoor_text_free(&calls);
    return SPOOR_ERR_IO;
}
