fn main() {
    // Migrations are embedded by a macro, which cannot tell Cargo about a new file.
    println!("cargo::rerun-if-changed=migrations");
}
