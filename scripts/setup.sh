# shellcheck shell=bash
# What the other scripts share. Sourcing it moves to the root of the checkout.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# What building vizc without its tests takes.
build_packages=(gcc libc6-dev make cmake clang flex bison libteem-dev libpng-dev libxxhash-dev
    libexpat1-dev libdeflate-dev libisal-dev liblz4-dev liblzma-dev libbz2-dev zlib1g-dev libnifti2-dev libtiff-dev)
# What `vizc view` adds, and what its tests and its benchmark drive it with.
viewer_packages=(libcivetweb-dev libcjson-dev)
browser_packages=(chromium chromium-driver python3-selenium fonts-dejavu-core)
# What --mpi adds, and what its tests use.
mpi_packages=(libopenmpi-dev openmpi-bin python3-mpi4py)

# Installs those of the named Debian or Ubuntu packages that are missing.
install_packages() {
    if ! command -v dpkg-query >/dev/null; then
        echo "This is not Debian or Ubuntu, so going on as if these were installed: $*" >&2
        return
    fi
    local package missing=() as_root=()
    for package in "$@"; do
        [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
            missing+=("$package")
    done
    ((${#missing[@]})) || return 0
    ((EUID == 0)) || as_root=(sudo)
    echo "Installing ${missing[*]}"
    # One broken source of packages need not stop the others from serving.
    "${as_root[@]}" apt-get update -qq || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Builds the named targets, or all, in build/.
build() {
    install_packages "${build_packages[@]}" "${viewer_packages[@]}" g++ libcmocka-dev python3-numpy python3-pytest
    cmake -S . -B build --log-level=WARNING
    cmake --build build --parallel "$(nproc)" --target "${@:-all}"
}
