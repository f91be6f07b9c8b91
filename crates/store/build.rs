fn main() {
    // The migrations are embedded, and cargo would not notice a new one.
    println!("cargo::rerun-if-changed=../../migrations");
}
