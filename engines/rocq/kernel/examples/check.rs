//! Checks exports that are at hand, with no Docker: `check FOLDER... -- LIBRARY...`. It suits a profiler.

use std::process::ExitCode;
use std::time::Instant;

use proofhouse_kernel::{Folders, Kernel, on_a_large_stack};

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let mut arguments = std::env::args().skip(1);
    let libraries = arguments.by_ref().take_while(|argument| argument != "--").map(Into::into).collect();
    on_a_large_stack(|| {
        let (kernel, mut status) =
            (Kernel::new(Folders { libraries, ..Folders::default() }), ExitCode::SUCCESS);
        for library in arguments {
            let started = Instant::now();
            let checked = kernel.check(&library);
            println!(
                "{:.3} s\t{} declarations\t{library}",
                started.elapsed().as_secs_f64(),
                checked.declarations
            );
            for refusal in checked.refused {
                println!("refused {}: {}", refusal.name, refusal.fault);
                status = ExitCode::FAILURE;
            }
        }
        status
    })
}
