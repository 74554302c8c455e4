cmake_minimum_required(VERSION 3.22)
project(afield LANGUAGES C CXX)

option(AFIELD_PYTHON "Build the Python extension" ON)
option(AFIELD_TESTS "Build the engine's tests, examples and benchmarks" OFF)
option(AFIELD_UNITY "Compile each folder as one unit: quicker from scratch, slower after an edit" ON)
option(AFIELD_SANITIZE "Build with the address and undefined-behaviour sanitizers" OFF)
set(AFIELD_LICENSES "" CACHE PATH "A folder of the licences of the libraries that a package bundles")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

if(AFIELD_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

function(compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${AFIELD_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    if(source MATCHES "/bindings/(cl|compute|check|chain)[^/]*$")
      set(group bindings_cl) # the bindings take longest, so half of them go to a second core
    elseif(source MATCHES "/bindings/(worlds|models)[^/]*$")
      set(group bindings_worlds)
    endif()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

find_package(Python 3.11 REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS Development.Module)
find_package(glfw3 3.3 REQUIRED)
find_package(glm REQUIRED)
find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
# These three are opened at run time, so only their headers are needed.
find_path(OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
find_path(EGL_INCLUDE_DIR EGL/egl.h REQUIRED)
find_path(VULKAN_INCLUDE_DIR vulkan/vulkan_core.h REQUIRED)
find_path(XXHASH_INCLUDE_DIR xxhash.h REQUIRED)
find_path(KISSFFT_INCLUDE_DIR kissfft/kissfft.hh REQUIRED)
find_path(CLIPPER_INCLUDE_DIR polyclipping/clipper.hpp REQUIRED)
find_path(FRIBIDI_INCLUDE_DIR fribidi/fribidi.h REQUIRED)
find_library(FRIBIDI_LIBRARY fribidi REQUIRED)

# The packages build Clipper from its source, which `fetch_sources` puts beside its header.
if(EXISTS ${CLIPPER_INCLUDE_DIR}/polyclipping/clipper.cpp)
  add_library(clipper STATIC ${CLIPPER_INCLUDE_DIR}/polyclipping/clipper.cpp)
  set(CLIPPER_LIBRARY clipper)
else()
  find_library(CLIPPER_LIBRARY polyclipping REQUIRED)
endif()

set(glad_dir ${CMAKE_BINARY_DIR}/glad)
set(gl_extensions
    GL_ARB_parallel_shader_compile GL_EXT_memory_object GL_EXT_memory_object_fd GL_EXT_semaphore
    GL_EXT_semaphore_fd GL_NVX_gpu_memory_info)
list(JOIN gl_extensions "," gl_extensions)
add_custom_command(
  OUTPUT ${glad_dir}/src/gl.c ${glad_dir}/include/glad/gl.h
  COMMAND Python::Interpreter -m glad --quiet --reproducible --api gl:compatibility=4.5
          --extensions ${gl_extensions} --out-path ${glad_dir} c)
add_library(glad STATIC ${glad_dir}/src/gl.c)
target_include_directories(glad SYSTEM PUBLIC ${glad_dir}/include)

file(GLOB_RECURSE engine_sources CONFIGURE_DEPENDS engine/*.cpp)
list(FILTER engine_sources EXCLUDE REGEX "/engine/bindings/")
add_library(afield_engine STATIC ${engine_sources})
compile_by_folder(afield_engine)
target_include_directories(afield_engine PUBLIC engine)
target_include_directories(afield_engine SYSTEM PUBLIC ${OPENCL_INCLUDE_DIR})
target_include_directories(afield_engine SYSTEM PRIVATE ${VULKAN_INCLUDE_DIR} ${XXHASH_INCLUDE_DIR}
                           ${KISSFFT_INCLUDE_DIR} ${EGL_INCLUDE_DIR})
target_include_directories(afield_engine SYSTEM PRIVATE ${CLIPPER_INCLUDE_DIR} ${FRIBIDI_INCLUDE_DIR})
target_link_libraries(afield_engine PRIVATE ${CLIPPER_LIBRARY} ${FRIBIDI_LIBRARY})
target_compile_definitions(afield_engine PUBLIC CL_TARGET_OPENCL_VERSION=300
                           CL_USE_DEPRECATED_OPENCL_1_2_APIS GLFW_INCLUDE_NONE EGL_NO_X11)
target_compile_options(afield_engine PUBLIC -Wall -Wextra -Wno-missing-field-initializers)
target_link_libraries(afield_engine PUBLIC glad glfw glm::glm fmt::fmt Threads::Threads
                      ${CMAKE_DL_LIBS})

if(AFIELD_PYTHON)
  execute_process(COMMAND ${Python_EXECUTABLE} -m pybind11 --cmakedir
                  OUTPUT_VARIABLE pybind11_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
  find_package(pybind11 3 CONFIG REQUIRED)
  file(GLOB_RECURSE binding_sources CONFIGURE_DEPENDS engine/bindings/*.cpp)
  pybind11_add_module(_engine NO_EXTRAS ${binding_sources})
  compile_by_folder(_engine)
  target_link_libraries(_engine PRIVATE afield_engine)
  add_custom_command(
    OUTPUT _engine.pyi
    COMMAND Python::Interpreter -B ${PROJECT_SOURCE_DIR}/tools/stubs.py $<TARGET_FILE:_engine>
    DEPENDS _engine tools/stubs.py)
  add_custom_target(stubs ALL DEPENDS _engine.pyi)
  install(TARGETS _engine DESTINATION afield)
  install(FILES ${CMAKE_BINARY_DIR}/_engine.pyi DESTINATION afield)
  install(DIRECTORY kernels shaders sheets thumbnails DESTINATION afield
          PATTERN __pycache__ EXCLUDE)
  if(AFIELD_LICENSES)
    install(DIRECTORY ${AFIELD_LICENSES}/ DESTINATION afield/licenses)
  endif()
endif()

if(AFIELD_TESTS)
  enable_testing()
  find_package(GTest REQUIRED)
  file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS tests/engine/*.cpp)
  add_executable(engine_tests ${test_sources})
  compile_by_folder(engine_tests)
  target_include_directories(engine_tests PRIVATE tests/engine)
  target_compile_definitions(engine_tests PRIVATE $<$<BOOL:${AFIELD_SANITIZE}>:AFIELD_SANITIZE>)
  target_link_libraries(engine_tests PRIVATE afield_engine GTest::gtest)
  add_test(NAME engine COMMAND engine_tests WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

  file(GLOB example_sources CONFIGURE_DEPENDS examples/*.cpp)
  foreach(source ${example_sources})
    cmake_path(GET source STEM name)
    add_executable(example_${name} ${source} tests/engine/leak_suppressions.cpp)
    target_link_libraries(example_${name} PRIVATE afield_engine)
    add_test(NAME example_${name} COMMAND example_${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
  endforeach()
endif()
