#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the image. The system's Python stays as it is.
set -euo pipefail
umask 022 # student code may run as another user, who must be able to read Python

source=$(cd "$(dirname "$0")" && pwd)
[ -d "$source/classmark" ] || source=/autograder/source
prefix=${CLASSMARK_PREFIX:-/opt/classmark}
export PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin

missing=()
python3 -m pip --version >/dev/null 2>&1 || missing+=(python3-pip)
[[ $(ldconfig -p) == *libseccomp.so.2* ]] || missing+=(libseccomp2)
if [ ${#missing[@]} -gt 0 ]; then
    apt-get update
    DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}"
fi

# uv takes the system's Python if it is the version that built this bundle, and fetches one if not.
python3 -m pip install --quiet --upgrade --target "$prefix/uv" uv
export UV_PYTHON_INSTALL_DIR=$prefix/python UV_NO_CONFIG=1 UV_NO_CACHE=1
"$prefix/uv/bin/uv" venv --clear --python @PYTHON@ "$prefix/venv"
"$prefix/uv/bin/uv" pip install --compile-bytecode --python "$prefix/venv/bin/python" \
    -r "$source/requirements.txt"
"$prefix/venv/bin/python" -m compileall -q "$source/classmark"
