fn main() {
    // This folder is embedded whole, and cargo would not notice a file that is added to it.
    println!("cargo::rerun-if-changed=translator");
}
