#include "io/gff.h"

#include "base/random.h"
#include "base/text.h"
#include "support/test.h"

/* Spaces before the ninth column stand for tabs. */
static const char *write_annotation(const char *text)
{
    char *copy = spoor_arena_copy_text(test_arena(), text);
    int column = 0;
    for (char *at = copy; *at != '\0'; at++) {
        column = *at == '\n' ? 0 : column;
        if (*at == ' ' && column++ < 8) {
            *at = '\t';
        }
    }
    return test_write("genes.gff3", copy);
}

static spoor_genes *read_annotation(const char *text)
{
    spoor_error error;
    void *genes = NULL;
    assert_ok(spoor_genes_format.read(write_annotation(text), &genes, &error));
    return genes;
}

static void keeps_the_longest_coding_transcript(void **state)
{
    (void) state;
    spoor_genes *genes = read_annotation("##gff-version 3\n"
                                         "2 . chromosome 1 9000 . . . ID=chromosome:2\n"
                                         "2 . CDS 500 560 . - 0 Parent=short,long\n"
                                         "2 . CDS 120 199 . - 2 Parent=long\n"
                                         "2 . exon 500 600 . - . Parent=long\n"
                                         "2 . mRNA 100 600 . - . ID=short;Parent=gene:G1\n"
                                         "2 . mRNA 100 600 . - . ID=long;Parent=gene:G1\n"
                                         "2 . gene 100 600 . - . ID=gene:G1;Name=a%2Cb\n"
                                         "2 . ncRNA_gene 10 50 . + . ID=G2\n"
                                         "##FASTA\n>2\nACGT\n");
    assert_int_equal(genes->num_genes, 2);
    assert_string_equal(genes->genes[0].name, "G2");
    const spoor_gene *gene = &genes->genes[1];
    assert_string_equal(gene->name, "a,b");
    assert_string_equal(gene->id, "G1");
    assert_int_equal(gene->strand, '-');
    assert_int_equal(gene->num_exons, 1);
    assert_int_equal(gene->num_coding, 2);
    assert_int_equal(gene->coding[0].start, 120);
    assert_int_equal(gene->coding[0].phase, 2);
    spoor_mask mask = {0};
    assert_true(spoor_genes_mask(genes, "2", &mask));
    assert_int_equal(spoor_mask_bases(&mask, 1, 1000), 141);
    spoor_mask_free(&mask);
    spoor_genes_format.release(genes);
}

static void reads_gtf_and_prefers_the_canonical_transcript(void **state)
{
    (void) state;
    spoor_genes *genes = read_annotation(
        "X . CDS 10 99 . + 0 gene_id \"g\"; transcript_id \"g\"; gene_name \"Adh\";\n"
        "X . CDS 10 39 . + 0 gene_id \"g\"; transcript_id \"t\"; tag \"Ensembl_canonical\";\n"
        "Y . CDS 20 79 . + 0 gene_id \"g\"; transcript_id \"t\";\n");
    assert_int_equal(genes->num_genes, 2);
    assert_string_equal(genes->genes[0].name, "Adh");
    assert_int_equal(genes->genes[0].end, 99);
    assert_int_equal(genes->genes[0].coding[0].end, 39);
    assert_int_equal(genes->genes[1].coding[0].end, 79);
    spoor_genes_format.release(genes);
}

static void takes_bare_coding_sequences_for_genes(void **state)
{
    (void) state;
    spoor_genes *genes = read_annotation("c . CDS 4 9 . + 0 ID=p1;gene=dnaA\n"
                                         "c . CDS 20 29 . + 0 Parent=lost\n");
    assert_int_equal(genes->num_genes, 2);
    assert_string_equal(genes->genes[0].name, "dnaA");
    assert_string_equal(genes->genes[1].name, "lost");
    spoor_genes_format.release(genes);
}

static void finds_every_overlapping_gene(void **state)
{
    (void) state;
    spoor_random random = spoor_random_stream(1, 0);
    spoor_text text = {0};
    for (int gene = 0; gene < 200; gene++) {
        const int start = 1 + (int) spoor_random_below(&random, 10000);
        spoor_text_printf(&text, "c . gene %d %d . + . ID=g%d\n", start,
                          start + (int) spoor_random_below(&random, gene % 20 ? 30 : 900), gene);
    }
    spoor_genes *genes = read_annotation(text.data);
    for (int64_t start = 1; start < 11000; start += 37) {
        size_t count = 0;
        const spoor_gene *run = spoor_genes_within(genes, "c", start, start + 20, &count);
        for (const spoor_gene *gene = genes->genes; gene < genes->genes + 200; gene++) {
            const bool overlaps = gene->start <= start + 20 && gene->end >= start;
            const bool inside = gene >= run && gene < run + count;
            assert_true(inside || !overlaps);
            assert_true(overlaps || !inside || (gene != run && gene != run + count - 1));
        }
    }
    spoor_text_free(&text);
    spoor_genes_format.release(genes);
}

static void names_the_faulty_line(void **state)
{
    (void) state;
    const char *const cases[][2] = {
        {"c . gene 9 5 . + . ID=g\n", "genes.gff3:1: '9' to '5'"},
        {"c . gene 1 5 . + . ID=g\nc 10 20\n", "genes.gff3:2: 3 columns"},
        {"c . CDS 1 6 . + 0 Note=x\n", "no Parent"},
        {"# nothing\n", "no gene"},
    };
    for (size_t index = 0; index < SPOOR_COUNT(cases); index++) {
        spoor_error error;
        void *genes = NULL;
        assert_int_equal(spoor_genes_format.read(write_annotation(cases[index][0]), &genes, &error),
                         SPOOR_ERR_DATA);
        assert_contains(error.message, cases[index][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(keeps_the_longest_coding_transcript),
        cmocka_unit_test(reads_gtf_and_prefers_the_canonical_transcript),
        cmocka_unit_test(takes_bare_coding_sequences_for_genes),
        cmocka_unit_test(finds_every_overlapping_gene),
        cmocka_unit_test(names_the_faulty_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
