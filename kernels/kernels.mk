# The CUDA kernels, the stand-in driver, their tests and the GPU kit. `make NVCC=` builds for the CPU alone.

NVCC ?= nvcc
NVCC_PATH := $(if $(NVCC),$(shell command -v $(NVCC)))
KERNELS := $(BUILD)/kernels
STANDIN := $(BUILD)/standin
GPU_KIT := $(BUILD)/gpu-kit

# Machine code for each family that this nvcc knows, and PTX for the driver to compile for any other.
NVCC_FAMILIES = $(filter sm_75 sm_80 sm_90 sm_100 sm_120,$(shell $(NVCC_PATH) --list-gpu-code))
NVCC_TARGETS = $(foreach sm,$(NVCC_FAMILIES),-gencode arch=$(sm:sm_%=compute_%),code=$(sm)) \
    -gencode arch=compute_75,code=compute_75
RUN_NVCC = $(NVCC_PATH) $(NVCCFLAGS) -I libvocab -I libvocab/include $(if $(WERROR),-Werror all-warnings)

.PHONY: test-kernels test-kernels-plain bench-count gpu-kit nvcc-may-have-changed

# ---- The kernels in the library ----

IMAGE_OBJECT := $(call objects,libvocab/count/image.c)
$(IMAGE_OBJECT): $(KERNELS)/nvcc.txt

# Rewritten only when it differs, so that a change of NVCC rebuilds what it must and nothing else does.
$(KERNELS)/nvcc.txt: nvcc-may-have-changed
	@mkdir -p $(@D)
	@echo '$(NVCC_PATH) $(NVCCFLAGS)' | cmp -s - $@ || echo '$(NVCC_PATH) $(NVCCFLAGS)' >$@
	$(if $(NVCC_PATH),,@echo 'No nvcc: this build is CPU-only, without the CUDA kernels.')

ifneq ($(NVCC_PATH),)
$(IMAGE_OBJECT): $(KERNELS)/histogram.fatbin $(KERNELS)/check_driver.o
$(IMAGE_OBJECT): private ALL_CFLAGS += -DVOCAB_FATBIN='"$(KERNELS)/histogram.fatbin"'
endif

$(KERNELS)/histogram.fatbin: kernels/histogram.cu libvocab/count/launch.h $(KERNELS)/nvcc.txt
	$(RUN_NVCC) -std=c++17 -lineinfo $(NVCC_TARGETS) -fatbin -o $@ $<

$(KERNELS)/check_driver.o: kernels/check_driver.c libvocab/count/driver.h $(KERNELS)/nvcc.txt
	$(RUN_NVCC) -c -o $@ $<

# ---- The stand-in driver ----

STANDIN_OBJECTS := $(call objects,kernels/histogram.cu $(wildcard kernels/standin/*.cc))
$(STANDIN_OBJECTS): private ALL_CXXFLAGS += -fPIC

$(BUILD)/obj/%.cu.o: %.cu
	@mkdir -p $(@D)
	$(CXX) $(ALL_CXXFLAGS) -Wno-unknown-pragmas -include kernels/standin/device.h -MMD -MP -c -o $@ -x c++ $<

$(STANDIN)/libcuda.so.1: $(STANDIN_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -shared -Wl,-soname,$(@F) -o $@ $^ -ldl

# Cannot be loaded, and hides the real driver of a machine that has one.
$(KERNELS)/no-driver/libcuda.so.1:
	@mkdir -p $(@D)
	touch $@

# ---- Tests ----

COUNT_SOURCES := $(filter-out %/image.c,$(wildcard libvocab/count/*.c)) \
    $(addprefix libvocab/base/,error.c escape.c cpu.c)
COUNT_LIBS := -lutf8proc -ldl
KERNEL_TEST_OBJECTS := $(call objects,$(COUNT_SOURCES) \
    $(addprefix tests/kernels/,main.c support.c any_device.c test_cpu.c test_gpu.c test_device.c))
TESTED_IMAGE := $(if $(NVCC_PATH),$(IMAGE_OBJECT),$(call objects,tests/kernels/placeholder_image.c))

$(KERNELS)/test_count: $(KERNEL_TEST_OBJECTS) $(TESTED_IMAGE) $(KERNELS)/nvcc.txt
	$(LINK) -o $@ $(filter %.o,$^) -lcmocka $(COUNT_LIBS)

# Compiles image.c as a build without nvcc does.
$(KERNELS)/test_count_cpu_only: $(KERNEL_TEST_OBJECTS) libvocab/count/image.c
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(LDFLAGS) -o $@ $^ -lcmocka $(COUNT_LIBS)

with_driver = LD_LIBRARY_PATH=$(1)$${LD_LIBRARY_PATH:+:$$LD_LIBRARY_PATH}

test-kernels-plain: $(KERNELS)/test_count $(KERNELS)/test_count_cpu_only $(STANDIN)/libcuda.so.1 \
    $(KERNELS)/no-driver/libcuda.so.1
	$(call with_driver,$(STANDIN)) $< cpu cpu-long lazy eager driver
	$(call with_driver,$(KERNELS)/no-driver) $< no-driver
	$(call with_driver,$(STANDIN)) $<_cpu_only cpu-only

test-kernels: test-kernels-plain ## test the histogram: the CPU, and the kernels on a stand-in driver
	python3 tests/kernels/plant_faults.py
	$(if $(NVCC_PATH),,@echo 'NOT RUN, for want of nvcc: compiling the kernels for a GPU; the check against cuda.h.')
	@echo 'NOT RUN: anything on a real GPU. See `make gpu-kit`.'

$(KERNELS)/bench_cpu: $(call objects,tests/kernels/bench_cpu.c libvocab/count/scan.c libvocab/base/cpu.c)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lm

bench-count: $(KERNELS)/bench_cpu ## time the CPU histogram against its plain reference
	$<
