fn main() {
    // These folders are embedded whole, and cargo would not notice a file that is added to one.
    println!("cargo::rerun-if-changed=exporter");
    println!("cargo::rerun-if-changed=warm");
}
