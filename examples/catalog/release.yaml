schema: oss-fuzz-theorems/release/1
namespace: Examples
