# shellcheck shell=bash
# What ./dev and the scripts in this folder share. Source it from the root of the checkout.

say() { printf '== %s\n' "$*" >&2; }

# packages NAME...: installs the Debian packages that are missing.
packages() {
  if ! command -v dpkg-query >/dev/null; then
    say "This is not Debian. Install your system's equivalents of: $*"
    return
  fi
  local name missing=() apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
  for name in "$@"; do
    dpkg-query -W -f '${Status}\n' "$name" 2>/dev/null | grep -q 'ok installed' || missing+=("$name")
  done
  ((${#missing[@]})) || return 0
  say "Installing Debian packages: ${missing[*]}"
  ((EUID == 0)) || apt=(sudo "${apt[@]}")
  "${apt[@]}" update
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >/dev/null
}

# conda_env PREFIX ARGUMENT...: makes an environment from conda-forge, unless it is as asked already.
conda_env() {
  local prefix=$1
  shift
  [[ "$(cat "$prefix/installed" 2>/dev/null)" == "$prefix $*" ]] && return
  command -v micromamba >/dev/null || { say "Install micromamba, which fetches: $*"; return 1; }
  say "Installing from conda-forge: $*"
  rm -rf "$prefix"
  micromamba create -y -p "$prefix" --override-channels -c conda-forge "$@" >/dev/null || return
  echo "$prefix $*" >"$prefix/installed"
}

# Prints "MIRROR RELEASE COMPONENT" for each part of this Debian's or Ubuntu's own archive.
archives() {
  local release
  release=$(. /etc/os-release && echo "${UBUNTU_CODENAME:-$VERSION_CODENAME}")
  # shellcheck disable=SC2016
  apt-get indextargets --no-release-info --format '$(REPO_URI) $(RELEASE) $(COMPONENT)' |
    grep -E " $release (main|universe)$" | sort -u
}

# debian_source NAME FOLDER: unpacks a source package's upstream files. apt checks the signatures.
debian_source() {
  [[ -d $2 ]] && return
  command -v apt-get >/dev/null || { say "Unpack the source of $1 in $2"; return 1; }
  say "Fetching the source of $1"
  local home=$PWD/build/apt-sources
  local apt=(
    apt-get -qq -o "Dir::State::Lists=$home/lists" -o "Dir::Cache=$home"
    -o "Dir::Etc::SourceList=$home/sources.list" -o Dir::Etc::SourceParts=- -o APT::Sandbox::User=root
  )
  rm -rf "$home/fetched"
  mkdir -p "$home"/{lists/partial,fetched/files} "$(dirname "$2")"
  archives | sed 's/^/deb-src /' >"$home/sources.list"
  "${apt[@]}" update
  (cd "$home/fetched" && "${apt[@]}" source --download-only "$1" >/dev/null)
  packages bzip2
  tar -x --no-same-owner --strip-components=1 -C "$home/fetched/files" -f "$home"/fetched/*.orig.tar.*z*
  mv "$home/fetched/files" "$2"
}

# Makes build/sources, a prefix with the two libraries that conda-forge lacks, and their licences.
fetch_sources() {
  local to=build/sources
  debian_source libpolyclipping $to/clipper
  debian_source kissfft $to/kissfft
  install -CD -m 644 -t $to/include/polyclipping $to/clipper/cpp/clipper.{hpp,cpp}
  install -CD -m 644 -t $to/include/kissfft $to/kissfft/kissfft.hh
  install -CD -m 644 $to/clipper/License.txt $to/licenses/clipper.txt
  cat $to/kissfft/{COPYING,LICENSES/BSD-3-Clause} >$to/licenses/kissfft.txt
}
