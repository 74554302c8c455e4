# afield with its own OpenCL and OpenGL for the CPU. `./dev conda` builds it with rattler-build.
package:
  name: afield
  version: 0.1.0

source:
  - path: ../..
  # Clipper and KISS FFT, which conda-forge lacks: see fetch_sources in ../common.sh.
  - path: ../../build/sources
    target_directory: build/sources
    use_gitignore: false

build:
  script:
    file: build.sh
    env:
      CCACHE_DIR: ${{ env.get("CCACHE_DIR", default="") }}
      CMAKE_BUILD_PARALLEL_LEVEL: ${{ env.get("CMAKE_BUILD_PARALLEL_LEVEL", default="") }}
  dynamic_linking:
    binary_relocation: ["**/afield/_engine*.so"]

requirements:
  build:
    - gxx_linux-64 13.*
    - sysroot_linux-64 2.28.*
    - ccache
    - cmake
    - ninja
  host:
    - python
    - pip
    - fmt 9.1.*
    - fribidi
    - glfw >=3.5
    - glm
    - libegl-devel
    - libvulkan-headers
    - opencl-headers
    - xxhash
  run:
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
    # The drivers. PoCL links its kernels with binutils, and ocl-icd-system adds the system's own.
    - libegl
    - libgl
    - mesa-llvmpipe >=26
    - ocl-icd
    - ocl-icd-system
    - pocl-cpu >=7.1
    - binutils
  # build.sh bundles these. A conda package of the same library comes first, so it must be as new.
  run_constraints:
    - fonttools >=4.68
    - imgui-bundle ==1.93.0
    - py-openimageio >=3

tests:
  - python:
      imports: [afield._engine, afield.editor.ui.app]
      pip_check: true
  - script:
      - afield doctor

about:
  summary: Live-code visuals in Python, GLSL and OpenCL
  license: MIT
  license_file: LICENSE
