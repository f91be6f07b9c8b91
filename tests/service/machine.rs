//! The RISC-V machine of `theories/`, against `qemu-riscv64` on generated programs and inputs.

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::support::{Dev, Tree, output_of, repository, text};
use crate::{assert_accepted, example};

const PROGRAMS: usize = 48;
const BLOCKS: usize = 60;
const CODE: u64 = 0x10000;
const DATA: u64 = 0x20000;
const HEADERS: u64 = 64 + 2 * 56;
/// It always points into the data, so that offsets of either sign stay within it.
const BASE: u32 = 31;
const ECALL: u32 = 0x73;
const EDGES: [i64; 9] = [0, 1, -1, 31, 32, 63, i64::MIN, i32::MIN as i64, i32::MAX as i64];

fn i_type(opcode: u32, funct3: u32, rd: u32, rs1: u32, immediate: i32) -> u32 {
    opcode | rd << 7 | funct3 << 12 | rs1 << 15 | (immediate as u32) << 20
}

fn addi(rd: u32, rs1: u32, immediate: i32) -> u32 {
    i_type(0x13, 0, rd, rs1, immediate)
}

fn store(funct3: u32, rs2: u32, offset: i32) -> u32 {
    i_type(0x23, funct3, offset as u32 & 31, BASE, offset & !31 | rs2 as i32)
}

fn branch(funct3: u32, rs1: u32, rs2: u32, words: i32) -> u32 {
    let bits = |low: u32, count: u32| (4 * words) as u32 >> low & ((1 << count) - 1);
    i_type(
        0x63,
        funct3,
        bits(1, 4) << 1 | bits(11, 1),
        rs1,
        (bits(12, 1) << 11 | bits(5, 6) << 5 | rs2) as i32,
    )
}

fn jump(rd: u32, words: i32) -> u32 {
    let bits = |low: u32, count: u32| (4 * words) as u32 >> low & ((1 << count) - 1);
    0x6f | rd << 7 | bits(12, 8) << 12 | bits(11, 1) << 20 | bits(1, 10) << 21 | bits(20, 1) << 31
}

/// One instruction after which the next is run.
fn straight(random: &mut StdRng) -> u32 {
    let [rd, rs1, rs2] = [(); 3].map(|()| random.random_range(0..BASE));
    let (immediate, funct3) = (random.random_range(-2048..2048), random.random_range(0..8));
    // Only some operations have a form for 32 bits, or a second kind.
    let narrow = if [0, 1, 5].contains(&funct3) && random.random() { 8 } else { 0 };
    let kind = if [0, 5].contains(&funct3) && random.random() { 0x400 } else { 0 };
    match random.random_range(0..12) {
        0..4 => i_type(0x33 | narrow, funct3, rd, rs1, kind | rs2 as i32),
        4..7 if funct3 % 4 == 1 => {
            i_type(0x13 | narrow, funct3, rd, rs1, kind | immediate & if narrow == 0 { 63 } else { 31 })
        }
        4..7 => i_type(0x13 | narrow, funct3, rd, rs1, immediate),
        7 => [0x37, 0x17][funct3 as usize % 2] | rd << 7 | random.random::<u32>() << 12,
        8 | 9 => i_type(0x03, funct3 % 7, rd, BASE, immediate % 120),
        10 => store(funct3 % 4, rs2, immediate % 120),
        _ if funct3 == 0 => 0x0ff0_000f,
        _ => i_type(0x03, 3, rd, BASE, immediate % 16 * 8),
    }
}

/// A few instructions that are left only at their end.
fn block(random: &mut StdRng) -> Vec<u32> {
    let [rd, rs1, rs2] = [(); 3].map(|()| random.random_range(1..BASE));
    let (test, skipped) = (*[0, 1, 4, 5, 6, 7].choose(random).unwrap(), random.random_range(1..4));
    let first = match random.random_range(0..200) {
        0 => return [jump(rd, 530)].into_iter().chain([0; 529]).collect(),
        1..30 => vec![branch(test, rs1, if rd % 4 == 0 { rs1 } else { rs2 }, skipped + 1)],
        30..36 => vec![jump(rd, skipped + 1)],
        36..42 => vec![0x17 | rs1 << 7, i_type(0x67, 0, rd, rs1, 4 * skipped + 8 + rd as i32 % 2)],
        42..48 => return vec![addi(rd, 0, skipped), addi(rd, rd, -1), branch(1, rd, 0, -1)],
        48..54 => return vec![jump(0, 2), jump(rs1, 2), jump(rd, -1)],
        _ => return vec![straight(random)],
    };
    first.into_iter().chain((0..skipped).map(|_| straight(random))).collect()
}

/// Fills its registers from its input, computes, and writes out its data and its registers. Or else it fails.
fn program(random: &mut StdRng, number: usize) -> Vec<u8> {
    let name = [u32::from_le_bytes(*b"inpu"), u32::from_le_bytes(*b"t.bi"), u32::from(b'n')];
    let call = |number, a2| [addi(17, 0, number), addi(12, 0, a2), ECALL];
    let mut code = [&[jump(11, 4)], &name[..], &[addi(10, 0, -100)], &call(56, 0)].concat();
    code.extend([0x37 | 11 << 7 | DATA as u32, addi(BASE, 11, 128)].into_iter().chain(call(63, 240)));
    code.push(store(3, 10, 112));
    code.extend((1..BASE).map(|register| i_type(0x03, 3, register, BASE, 8 * register as i32 - 136)));
    code.extend((0..BLOCKS).flat_map(|_| block(random)));
    // A breakpoint, no instruction, a load from nowhere, a store to the code, and a jump into the data.
    let failures: [&[u32]; 5] = [
        &[0x0010_0073],
        &[0],
        &[i_type(0x03, 3, 1, 0, 0)],
        &[0x17 | BASE << 7, store(0, 0, 0)],
        &[i_type(0x67, 0, 0, BASE, 0)],
    ];
    code.extend(failures.get(number).copied().unwrap_or_default());
    code.extend((0..BASE).map(|register| store(3, register, 128 + 8 * register as i32)));
    code.extend([addi(10, 0, 1), addi(11, BASE, -128)].into_iter().chain(call(64, 504)));
    code.extend([i_type(0x13, 7, 10, 5, 127)].into_iter().chain(call(93, 0)));
    elf(&code)
}

fn elf(code: &[u32]) -> Vec<u8> {
    let size = HEADERS + 4 * code.len() as u64;
    let header = [0x0001_0102_464c_457f, 0, 0x1_00f3_0002, CODE + HEADERS, 64, 0, 56 << 48 | 64 << 32, 2];
    let segments =
        [[5 << 32 | 1, 0, CODE, CODE, size, size, 4096], [6 << 32 | 1, 0, DATA, DATA, 0, 4096, 4096]];
    let headers = header.iter().chain(segments.as_flattened()).flat_map(|word| word.to_le_bytes());
    headers.chain(code.iter().flat_map(|word| word.to_le_bytes())).collect()
}

fn input(random: &mut StdRng) -> Vec<u8> {
    let length = random.random_range(200..260);
    let value = |_| if random.random_bool(0.3) { *EDGES.choose(random).unwrap() } else { random.random() };
    (0..33).map(value).flat_map(i64::to_le_bytes).take(length).collect()
}

#[tokio::test]
async fn the_machine_ends_as_qemu_does() {
    let mut random = StdRng::seed_from_u64(1);
    let cases =
        Vec::from_iter((0..PROGRAMS).map(|number| (program(&mut random, number), input(&mut random))));
    let files = cases.iter().enumerate().fold(Tree::default(), |files, (number, (program, input))| {
        files.with(&format!("{number:02}/program"), program).with(&format!("{number:02}/input.bin"), input)
    });
    let folder = files.folder();
    let script = "cp -R /cases /tmp; for case in /tmp/cases/*; do cd $case; chmod +x program
        qemu-riscv64 program >written; echo $? $(od -An -v -tu1 written); done";
    let mount = format!("--volume={}:/cases:ro", text(folder.path()));
    let ran = output_of(
        "docker",
        &[
            "run",
            "--rm",
            "--network=none",
            "--ulimit=core=0",
            &mount,
            "proofhouse-runner:1",
            "sh",
            "-c",
            script,
        ],
    );

    let list = |bytes: &[u8]| Vec::from_iter(bytes.iter().map(|byte| format!("x{byte:02x}"))).join(";");
    let mut rocq =
        "From Stdlib Require Import ZArith List. From Examples.Core Require Import Forms Elf RiscV Running.
        Import ListNotations. Open Scope Z_scope.\n"
            .to_owned();
    for ((program, input), ended) in cases.iter().zip(ran.lines()) {
        // No program exits with a status that a shell gives for a signal.
        let ending = match ended.split_once(' ').unwrap_or((ended, "")) {
            (status, _) if status.parse::<u8>().unwrap() > 128 => "Failed".to_owned(),
            (status, written) => format!("Exited {status} [{}]", written.replace(' ', ";")),
        };
        rocq += &format!(
            "Goal let img := load [{}] in run img 1000 (begin img [{}]) = Stop ({ending}). vm_compute. reflexivity. Abort.\n",
            list(program),
            list(input),
        );
    }
    assert_eq!((rocq.matches("Failed").count(), rocq.matches("Exited").count()), (5, PROGRAMS - 5), "{ran}");
    let dev = Dev::with_catalog(&repository("examples/catalog"), &[]).await;
    assert_accepted(&dev.check(&example("bound").with("proofs/bytes/checksum/lib/Cases.v", rocq)).await);
}
