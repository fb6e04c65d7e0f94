# shellcheck shell=bash
# Sourced by lint and format, before they leave the caller's folder. Sorts the files on their command line,
# or by default all that git does not ignore, into the arrays cpp, web, python and shell.

top=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
cpp=() web=() python=() shell=()

sort_source() {
  case $1 in
    *.cpp | *.hpp) cpp+=("$1") ;;
    *.py) python+=("$1") ;;
    web/*) web+=("${1#web/}") ;;
    *.sh | scripts/* | .ci/run) shell+=("$1") ;;
  esac
}

if (($# > 0)); then
  for file in "$@"; do
    if [[ ! -f $file ]]; then
      echo "$file: not a file. Name files, or nothing to take them all." >&2
      exit 2
    fi
    file=$(realpath "$file")
    sort_source "${file#"$top"/}"
  done
else
  listing=$(git -C "$top" -c core.quotePath=false ls-files --cached --others --exclude-standard)
  while read -r file; do
    if [[ -f $top/$file ]]; then sort_source "$file"; fi
  done <<<"$listing"
fi

# biome OPTION... FILE...: lints and checks the layout of files named from web/.
biome() {
  (cd "$top/web" && node_modules/.bin/biome check --no-errors-on-unmatched --files-ignore-unknown=true "$@")
}
