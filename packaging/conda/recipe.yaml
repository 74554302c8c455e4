# afield's wheel, with its own OpenCL and OpenGL for the CPU. `./dev conda` builds it with
# rattler-build, and `./dev trial conda` tests it.
context:
  wheel: ${{ env.get("AFIELD_WHEEL") }}

package:
  name: afield
  version: ${{ (wheel | split("/") | last | split("-"))[1] }}

source:
  path: ../..
  filter: [LICENSE, pyproject.toml, packaging/requirements.py, packaging/conda/weaken.py]

build:
  script:
    file: build.sh
    env:
      AFIELD_WHEEL: ${{ wheel }}
  dynamic_linking:
    # The wheels' libraries find one another already. Python's own path leads to the drivers.
    binary_relocation: false

requirements:
  # build.sh copies Mesa, since PoCL asks for other versions of spirv-tools and of LLVM.
  build:
    - libllvm22
    - mesa-llvmpipe 26.1.*
    - patchelf
  host:
    - python
    - pip
  run:
    - __glibc >=2.28
    - libgcc
    - libstdcxx >=15
    - python
    - cssselect2 >=0.7
    - msgspec >=0.20
    - numpy >=2
    - packaging >=23
    - platformdirs >=4
    - pydyf >=0.11
    - pyglfw >=2.8
    - rich >=13
    - tinycss2 >=1.4
    - tomlkit >=0.13
    - typer >=0.15
    - uharfbuzz >=0.45
    - watchfiles >=1
    # OpenCL. PoCL links its kernels with binutils, and ocl-icd-system adds the system's drivers.
    - binutils
    - ocl-icd
    - ocl-icd-system
    - pocl-cpu >=7.1
    # OpenGL, and what the copy of Mesa links to.
    - libdrm >=2.4.127
    - libegl
    - libexpat
    - libgl
    - libxcb
    - libxml2-16
    - libzlib
    - xorg-libx11
    - xorg-libxext
    - xorg-libxshmfence
    - xorg-libxxf86vm
    - zstd
  # build.sh bundles these. A conda package of the same library comes first, so it must be as new.
  run_constraints:
    - fonttools >=4.68
    - imgui-bundle ==1.93.0
    - py-openimageio >=3

about:
  summary: Live-code visuals in Python, GLSL and OpenCL
  license: MIT
  license_file: LICENSE
