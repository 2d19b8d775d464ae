# Each job's name is its output, under results/. Leave -o, -t and --shard out of the commands.
shards: 4
jobs:
  genome.bcf:
    command: sim -n 20 --ne 1e4 --length 2Mb --replicates 4 --table drawn.tsv
  scan:
    command: scan results/genome.bcf --effort 0.2
    threads: 2
  genealogy.trees:
    command: arg infer results/genome.bcf
    shards: 2
