#!/usr/bin/env bash
# rattler-build runs this, with $PREFIX as the environment to install into.
set -euo pipefail
export PIP_ROOT_USER_ACTION=ignore
"$PYTHON" -m pip install -q --no-deps "$AFIELD_WHEEL"
rm "$SP_DIR"/afield-*.dist-info/direct_url.json # it names the folder that the wheel was in

# conda-forge lacks these, or has them only in older versions.
BUNDLED=(fontpkg-inter fontpkg-jetbrains-mono fonttools imgui-bundle OpenImageIO)
unset PIP_NO_INDEX
# In a folder of their own, so that they overwrite no other package's files.
"$PYTHON" packaging/requirements.py "${BUNDLED[@]}" | "$PYTHON" -m pip install -q --no-deps fontpkg \
  --only-binary :all: --no-compile --target "$SP_DIR/afield_bundled" -r /dev/stdin
echo afield_bundled >"$SP_DIR/afield_bundled.pth"

mesa=$PREFIX/lib/afield-mesa
mkdir -p "$mesa/licenses" "$PREFIX/etc/glvnd/egl_vendor.d"
cp -L "$BUILD_PREFIX"/lib/{lib{EGL,GLX}_mesa.so.0,libgallium-*.so,libgbm.so.1,libSPIRV-Tools.so} "$mesa"
cp -L "$BUILD_PREFIX"/lib/libLLVM.so.22.? "$mesa"
"$PYTHON" packaging/conda/weaken.py "$mesa"/libLLVM.*
echo "This LLVM is conda-forge's, with its unique symbols made weak." >"$mesa/licenses/changes.txt"
for name in libllvm22 mesa-llvmpipe spirv-tools; do
  unpacked=$("$PYTHON" -c 'import json, sys; print(json.load(sys.stdin)["extracted_package_dir"])' \
    <"$(echo "$BUILD_PREFIX/conda-meta/$name"-[0-9]*.json)")
  cp -r "$unpacked/info/licenses" "$mesa/licenses/$name"
done

# That Mesa has only the CPU, so it comes after the system's drivers. GLX falls back to `indirect`,
# and EGL reads this folder before the system's, passing over the libraries that are not there.
mv "$mesa/libGLX_mesa.so.0" "$PREFIX/lib/libGLX_indirect.so.0"
# shellcheck disable=SC2016
patchelf --force-rpath --set-rpath '$ORIGIN/afield-mesa:$ORIGIN' "$PREFIX/lib/libGLX_indirect.so.0"
order=60
for library in libEGL_nvidia.so.0 libEGL_mesa.so.0 "$mesa/libEGL_mesa.so.0"; do
  printf '{"file_format_version": "1.0.0", "ICD": {"library_path": "%s"}}\n' "$library" \
    >"$PREFIX/etc/glvnd/egl_vendor.d/${order}_afield.json"
  order=$((order + 1))
done
