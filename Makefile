# `make` builds build/vocabc and installs nothing. `make help` lists the other targets.

# Only the command line may change these three: conda exports a BUILD of its own.
BUILD := build
VENV := build/venv
PYTHON := $(VENV)/bin/python

CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g

# WERROR=1 makes warnings errors. SANITIZE=... instruments a build; give it a BUILD of its own.
WARNINGS := -Wall -Wextra -Wshadow $(if $(WERROR),-Werror)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all -fno-omit-frame-pointer)
INCLUDES := -D_GNU_SOURCE -iquote libvocab -iquote libvocab/include -iquote .
ALL_CFLAGS = -std=c11 $(INCLUDES) $(CPPFLAGS) $(CFLAGS) $(WARNINGS) -Wmissing-prototypes $(SANITIZERS) -pthread
ALL_CXXFLAGS = -std=c++17 $(INCLUDES) $(CPPFLAGS) $(CXXFLAGS) $(WARNINGS) $(SANITIZERS) -pthread
LIBS := -lsimdjson -lutf8proc -lzstd -lisal -llzma -lxxhash -lonig -lyaml -lzip -ldl -lm
LINK = $(call quietly,LINK $@)$(CXX) $(LDFLAGS) $(SANITIZERS) -pthread

# V=1 shows whole commands.
quietly = $(if $(V),,@echo '  $(1)'; )

objects = $(patsubst %,$(BUILD)/obj/%.o,$(1))
LIB_OBJECTS := $(call objects,$(sort $(shell find libvocab -name '*.c' -o -name '*.cc')))
CMD_OBJECTS := $(call objects,$(wildcard cmd/*.c))

# The commands that install first then build in a second make, on all cores unless -j has said otherwise.
JOBS = $(if $(filter -j%,$(MAKEFLAGS)),,-j$(shell nproc))
SUBMAKE = +@$(MAKE) --no-print-directory $(JOBS)

.PHONY: all demo docs help clean
.DELETE_ON_ERROR:

all: $(BUILD)/vocabc ## build the program

demo: ## install what is missing, build, compile a sample corpus and show a refusal
	@tools/setup build
	$(SUBMAKE) all
	$(SUBMAKE) arrow
	@tools/demo $(BUILD)/vocabc $(BUILD)/demo

docs: all ## regenerate the pages of findings and options, and the man page
	$(BUILD)/vocabc explain --format markdown > docs/reference/findings.md
	$(BUILD)/vocabc explain --format options > docs/reference/options.md
	$(BUILD)/vocabc explain --format man > docs/vocabc.1

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.* ## /\1\t/p' $(filter-out %.d,$(MAKEFILE_LIST)) | expand -t 18

include kernels/kernels.mk
include plugins/arrow/arrow.mk
include packaging/packaging.mk
include tests/tests.mk
include tests/reliability.mk
include tests/remote/remote.mk

$(BUILD)/vocabc: $(CMD_OBJECTS) $(BUILD)/libvocab.a
	$(LINK) -o $@ $^ $(LIBS)

$(BUILD)/libvocab.a: $(LIB_OBJECTS)
	@rm -f $@
	$(call quietly,AR $@)$(AR) rcs $@ $^

$(BUILD)/obj/%.c.o: %.c
	@mkdir -p $(@D)
	$(call quietly,CC $<)$(CC) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

$(BUILD)/obj/%.cc.o: %.cc
	@mkdir -p $(@D)
	$(call quietly,CXX $<)$(CXX) $(ALL_CXXFLAGS) -MMD -MP -c -o $@ $<

clean: ## remove all that was built
	rm -rf build

-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
