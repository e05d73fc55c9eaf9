# The long tests that docs/reliability.md describes. Each of the commands first installs what it lacks, and says so.

.PHONY: fuzz

# ---- Fuzzing ----

FUZZED := $(BUILD)/fuzz
CLANG := clang
FUZZ_FLAGS := -O1 -gline-tables-only

fuzz: ## fuzz each parser for five minutes of CPU time; TARGETS="NAME..." FUZZ_SECONDS=N
	@tools/setup fuzz
	$(SUBMAKE) all python-packages
	$(SUBMAKE) $(FUZZED)/fuzzer BUILD=$(FUZZED) CC='$(CLANG)' CXX='$(CLANG)++' NVCC= \
	    SANITIZE=address,undefined,fuzzer-no-link CFLAGS='$(FUZZ_FLAGS)' CXXFLAGS='$(FUZZ_FLAGS)'
	VOCABC=$(BUILD)/vocabc PYTHONPATH=tests $(FIXED_ADDRESSES) $(PYTHON) -m fuzz.run --fuzzer $(FUZZED)/fuzzer \
	    --kept $(FUZZED)/kept --seconds $(or $(FUZZ_SECONDS),300) $(addprefix --replay ,$(REPLAY)) $(TARGETS)

# The program, as a function.
$(BUILD)/obj/vocabc_main.o: $(call objects,cmd/main.c)
	objcopy --redefine-sym main=vocabc_main $< $@
CALLABLE_OBJECTS := $(BUILD)/obj/vocabc_main.o $(filter-out %/main.c.o,$(CMD_OBJECTS)) $(BUILD)/libvocab.a

$(BUILD)/fuzzer: $(call objects,$(wildcard tests/fuzz/*.c)) $(CALLABLE_OBJECTS)
	$(LINK) -fsanitize=fuzzer -Wl,--wrap=print_error -o $@ $^ $(LIBS)

# ---- Faults ----

.PHONY: test-faults

test-faults: ## fail every allocation, I/O call and CUDA call of small jobs, kill them, and damage every byte
	@tools/setup test
	$(SUBMAKE) all $(BUILD)/planter.so $(STANDIN)/libcuda.so.1 python-packages
	$(SUBMAKE) $(SANITIZED)/vocabc BUILD=$(SANITIZED) SANITIZE=address,undefined CFLAGS=-O1 CXXFLAGS=-O1 NVCC=
	VOCABC=$(BUILD)/vocabc VOCABC_FAULTY=$(SANITIZED)/vocabc $(FIXED_ADDRESSES) $(PYTHON) -m pytest -q tests/faults

$(BUILD)/planter.so: tests/faults/planter.c
	$(call quietly,CC $<)$(CC) -std=c11 -D_GNU_SOURCE -O1 -g -fno-omit-frame-pointer -U_FORTIFY_SOURCE $(WARNINGS) \
	    -fPIC -shared -o $@ $< -ldl
