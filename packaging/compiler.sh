# shellcheck shell=bash
# How the Linux wheel and the conda package are compiled: alike, so that ccache serves both.

export CC=x86_64-conda-linux-gnu-gcc CXX=x86_64-conda-linux-gnu-g++ CPPFLAGS=
# -P leaves the headers' paths out of what ccache compares, since each build has its own prefix.
export CFLAGS="-P -fstack-protector-strong" CXXFLAGS="-P -fstack-protector-strong"
export CCACHE_COMPILERCHECK='%compiler% -dumpfullversion' CCACHE_NOHASHDIR=1
export CMAKE_GENERATOR=Ninja CMAKE_C_COMPILER_LAUNCHER=ccache CMAKE_CXX_COMPILER_LAUNCHER=ccache
