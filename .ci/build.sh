# Sourced from the project's root by examples/demo.sh, tests/run.sh and .ci/run.

# Installs those of the named Debian packages that are missing, and says which.
install_packages() {
    missing=
    for package; do
        dpkg-query -W -f='${Status}' "$package" 2>/dev/null | grep -q 'ok installed' ||
            missing="$missing $package"
    done
    [ -n "$missing" ] || return 0
    echo "Installing:$missing"
    sudo=
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing
}

# Builds in build/. Its arguments go to `meson setup`.
build() {
    if command -v apt-get >/dev/null; then
        install_packages gcc libc6-dev meson ninja-build pkg-config python3 libopenblas-dev \
            libcmocka-dev locales libreadstat-dev libminizip-dev libexpat1-dev zlib1g-dev
    elif ! { command -v meson && command -v ninja && pkg-config --exists lapack blas cmocka; } >/dev/null
    then
        echo "Install a C compiler, Meson, Ninja, pkg-config, BLAS and LAPACK (or OpenBLAS) and" \
            "cmocka, with their headers; and for SPSS and Excel files ReadStat, zlib," \
            "minizip and expat." >&2
        exit 1
    fi
    if [ ! -f build/build.ninja ]; then
        meson setup build "$@"
    elif [ $# -gt 0 ]; then
        meson configure build "$@"
    fi
}
