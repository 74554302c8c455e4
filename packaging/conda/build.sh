#!/usr/bin/env bash
# rattler-build runs this in a copy of the source, with $PREFIX as the environment to install into.
set -euo pipefail
source packaging/compiler.sh
# conda-forge lacks two of the build's tools, and some libraries at the versions that afield needs.
unset PIP_NO_INDEX PIP_NO_DEPENDENCIES PIP_NO_BUILD_ISOLATION PIP_IGNORE_INSTALLED
BUNDLED=(fontpkg-inter fontpkg-jetbrains-mono fonttools imgui-bundle OpenImageIO)

"$PYTHON" -m venv build/python
"$PYTHON" packaging/requirements.py build | build/python/bin/pip install -q -r /dev/stdin
build/python/bin/python packaging/licenses.py build/licenses "$PREFIX" \
  glm xxhash opencl-headers libvulkan-headers libegl-devel
build/python/bin/pip wheel -v --no-deps --no-build-isolation --wheel-dir build/plain . \
  -C build-dir=build/cmake -C "cmake.define.CMAKE_PREFIX_PATH=$PREFIX;$PWD/build/sources" \
  -C "cmake.define.AFIELD_LICENSES=$PWD/build/licenses"
"$PYTHON" -m pip install --no-deps build/plain/*.whl

# In a folder of their own, so that they overwrite no other package's files.
"$PYTHON" packaging/requirements.py "${BUNDLED[@]}" | "$PYTHON" -m pip install -q --no-deps fontpkg \
  --only-binary :all: --no-compile --target "$SP_DIR/afield_bundled" -r /dev/stdin
echo afield_bundled >"$SP_DIR/afield_bundled.pth"

# conda-forge's EGL looks for its drivers in etc/, and its Mesa registers itself in share/.
mkdir -p "$PREFIX/etc/glvnd/egl_vendor.d"
echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_mesa.so.0"}}' \
  >"$PREFIX/etc/glvnd/egl_vendor.d/60_afield_mesa.json"
