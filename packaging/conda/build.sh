#!/usr/bin/env bash
# rattler-build runs this, with $PREFIX as the environment to install into.
set -euo pipefail
"$PYTHON" -m pip install -q --no-deps "$AFIELD_WHEEL"
rm "$SP_DIR"/afield-*.dist-info/direct_url.json # it names the folder that the wheel was in

# conda-forge lacks these, or has them only in older versions.
BUNDLED=(fontpkg-inter fontpkg-jetbrains-mono fonttools imgui-bundle OpenImageIO)
unset PIP_NO_INDEX
# In a folder of their own, so that they overwrite no other package's files.
"$PYTHON" packaging/requirements.py "${BUNDLED[@]}" | "$PYTHON" -m pip install -q --no-deps fontpkg \
  --only-binary :all: --no-compile --target "$SP_DIR/afield_bundled" -r /dev/stdin
echo afield_bundled >"$SP_DIR/afield_bundled.pth"

# conda-forge's EGL looks for its drivers in etc/, and its Mesa registers itself in share/.
mkdir -p "$PREFIX/etc/glvnd/egl_vendor.d"
echo '{"file_format_version": "1.0.0", "ICD": {"library_path": "libEGL_mesa.so.0"}}' \
  >"$PREFIX/etc/glvnd/egl_vendor.d/60_afield_mesa.json"
