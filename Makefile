PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# torch comes with several GB of CUDA libraries, which take pip minutes and uv seconds.
UV_INSTALL := $(BIN)/uv pip install --quiet --system-certs --compile-bytecode
INSTALL := $(UV_INSTALL) --python $(BIN)/python --constraints constraints.txt
OLDER_TORCHES ?= 2.11.0 2.13.0

BACKENDS ?= onnxruntime tvm torch
TIME ?= 100s
OUT ?= out/campaign
# An interpreter with CUDA builds of the compilers. Where there is a GPU, one is made if need be.
GPU_PYTHON ?= $(if $(shell nvidia-smi --list-gpus 2>/dev/null | grep ^GPU),$(CURDIR)/.venv-gpu/bin/python)

.PHONY: browser clang extras install fuzz regress test test-slow test-builds test-gpu lint

# mypy, import-linter and editors do not read pyproject.toml's package-dir, and do follow links.
LINKS := $(addprefix tensorsmith/,graphgen backends oracles)

install: $(VENV)/installed $(LINKS)

$(LINKS):
	ln -s ../$(@F) $@

$(VENV)/installed: pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt uv
	$(INSTALL) --editable ".[tvm,torch,triton,cluster,dev]"
	$(BIN)/python -m compileall -q tensorsmith graphgen oracles backends
	touch $@

# The compilers that `install` leaves out.
extras: install $(VENV)/extras

$(VENV)/extras: $(VENV)/installed
	$(INSTALL) --editable ".[openvino,iree,onnxscript,onnxslim,onnxsim]"
	touch $@

# Exit status 1 means that the campaign found bugs, which is what it is for.
fuzz: install
	$(BIN)/tensorsmith fuzz $(addprefix --backend ,$(BACKENDS)) --time $(TIME) --out $(OUT) || test $$? -eq 1

regress: extras
	$(BIN)/tensorsmith regress run regressions

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The report is tested in Chromium. Where it cannot be installed, those tests skip and say so.
browser:
	-command -v chromedriver >/dev/null || { test "$$(id -u)" = 0 && apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends chromium chromium-driver; } >/dev/null

# Probes in C++ are tested with clang and llvm-symbolizer, and skip likewise.
clang:
	-{ command -v clang++ && command -v llvm-symbolizer; } >/dev/null || { test "$$(id -u)" = 0 && apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends clang llvm; } >/dev/null

test: lint browser clang extras
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder --quiet -rs -m "not slow"

test-slow: extras
	$(BIN)/pytest --numprocesses 2 --quiet -rs -m slow

# debootstrap makes the base image, unless DOCKER_BASE names one. Where it, Compose 2 or an engine
# is missing, the tests skip and say so.
.PHONY: test-docker
test-docker: install
	-command -v debootstrap >/dev/null || { test "$$(id -u)" = 0 && apt-get update -qq && \
		DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends debootstrap; } >/dev/null
	-docker compose version >/dev/null 2>&1 || test -d .venv-compose || ! command -v micromamba >/dev/null || \
		micromamba create --yes --quiet --prefix ./.venv-compose --channel conda-forge docker-compose
	PATH="$(CURDIR)/.venv-compose/bin:$$PATH" $(BIN)/pytest -rs -m docker tests/docker

# The torch tests on older releases, each in an environment of its own.
test-builds: $(addprefix test-torch-,$(OLDER_TORCHES))

test-torch-%: install
	test -d .venv-torch-$* || $(PYTHON) -m venv --without-pip .venv-torch-$*
	grep -Ev '^(torch|triton|setuptools)==' constraints.txt | $(UV_INSTALL) --python .venv-torch-$*/bin/python \
		--constraints - torch==$* --editable ".[torch,triton,dev]"
	.venv-torch-$*/bin/pytest --numprocesses 2 --dist loadfile --quiet -rs tests/backends tests/tensorsmith -k torch

test-gpu: install $(if $(filter $(CURDIR)/.venv-gpu/%,$(GPU_PYTHON)),.venv-gpu/installed)
	$(BIN)/python tests/gpu/run.py $(addprefix --python ,$(GPU_PYTHON)) $(GPU_FLAGS)

.venv-gpu/installed:
	test -x .venv-gpu/bin/python || $(PYTHON) -m venv .venv-gpu
	.venv-gpu/bin/python -m pip install --quiet torch expecttest apache-tvm onnx "onnxruntime-gpu[cuda,cudnn]"
	touch $@
