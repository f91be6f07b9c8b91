# shellcheck shell=sh
# Each step calls one of these functions. The module is in /in/module, and what goes into /tmp/kept is kept.
export GOCACHE=/tmp/cache GOPROXY=off GOTOOLCHAIN=local GOWORK=off GOFLAGS=-buildvcs=false CGO_ENABLED=0
mkdir /tmp/kept

# Go must be able to add to its cache, and the image is read-only.
link_the_cache() {
    cp -rs /opt/go-cache /tmp/cache
    rm -f /tmp/cache/trim.txt /tmp/cache/README
}

build() {
    link_the_cache
    GO111MODULE=off GOPATH=/in:/usr/share/gocode go build -ldflags=-s -o /tmp/kept/translator proofhouse
}

translate() {
    install /in/translator /tmp/translator
    /tmp/translator "$1" /in/module /tmp/kept </in/task.json
}

# It takes a package's folder, the build tags and the names of the tests. The module's own tests need not compile.
replay() {
    link_the_cache
    cp -r /in/module /tmp/module
    chmod -R u+w /tmp/module
    find /tmp/module -name '*_test.go' -delete
    cd "/tmp/module/$1" || exit
    cp /in/counterexample_test.go .
    cp /in/counterexample_test.go /tmp/kept
    go test -c -vet=off -tags "$2" -o /tmp/test .
    shift 2
    for name; do
        timeout 60 /tmp/test -test.run "^$name\$" 2>&1 | head -c 100000 >"/tmp/kept/$name"
    done
}

store() {
    cp -r /in/texts/. /tmp/kept
}

"$@"
find /tmp/kept -type f -printf '%P\0' | tar -C /tmp/kept --null -T - -cf /out/kept
