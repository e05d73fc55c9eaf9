# All that `make`, `make demo` and `make test` need, without root. See docs/reference/installing.md.
name: vocabc
channels: [conda-forge, nodefaults]
dependencies:
  - c-compiler
  - cxx-compiler
  - make
  - cuda-nvcc
  - cuda-cudart-dev
  - libutf8proc
  - oniguruma
  - simdjson
  - xxhash
  - zstd
  - isa-l
  - libzip
  - yaml
  - liblzma-devel
  - cmocka
  - python=3.12
