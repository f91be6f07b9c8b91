//! The loop in which the time is spent. It stops at all that is rare, and [`super::run`] takes over.

use crate::compiled::code::{APPLY_TO_REST, Callee, ENTER, Label, Op, RoutineId};
use crate::compiled::word::{Class, Word};
use crate::compiled::{Caller, Vm};

/// How many calls there are between two looks at the fuel and the heap.
const CALLS_PER_SPRINT: u32 = if cfg!(test) { 3 } else { 1 << 12 };

#[derive(Clone, Copy)]
pub struct Position {
    /// Of the next instruction.
    pub label: Label,
    /// Where the frame starts in the stack.
    pub base: usize,
    /// At `ENTER`, the number of arguments.
    pub count: usize,
}

pub enum Stop {
    /// The result is in the frame's first slot.
    Halt,
    /// The fuel and the heap are due for a look.
    Pause,
    /// The stack must have this length.
    Room(usize),
    /// The value of this closed routine is not known yet.
    Global(RoutineId),
    /// The callee is not compiled yet, or is no function of ours.
    Callee,
    /// The instruction has an operand that is foreign, inert or ill-typed.
    Operand,
}

impl Vm {
    /// Runs until it must stop, and also returns the number of calls. An instruction that it stops at has
    /// had no effect.
    pub(super) fn sprint(&mut self, position: &mut Position) -> (Stop, u32) {
        let Self { program, heap, callers, .. } = self;
        let (stack, globals) = (&mut self.stack[..], &self.globals[..]);
        let (code, slots, entries) = (&program.code[..], &program.slots[..], &program.entries[..]);
        let Position { mut label, mut base, mut count } = *position;
        let mut calls_left = CALLS_PER_SPRINT;

        macro_rules! slot {
            ($slot:expr) => {
                stack[base + $slot as usize]
            };
        }

        macro_rules! build {
            ($tag:expr, $fields:expr) => {{
                let fields = $fields.of(slots).iter().map(|&field| slot!(field));
                heap.allocate(Word::new(Class::Built, $tag, 0), fields)
            }};
        }

        let stop = 'run: loop {
            macro_rules! global {
                ($routine:expr) => {
                    match globals.get($routine as usize) {
                        Some(&word) if word != Word::NONE => word,
                        _ => break 'run Stop::Global($routine),
                    }
                };
            }
            macro_rules! callee {
                ($callee:expr) => {
                    match $callee {
                        Callee::Slot(slot) => slot!(slot),
                        Callee::Global(routine) => global!(routine),
                    }
                };
            }
            macro_rules! set_and_go_on {
                ($to:expr, $value:expr) => {{
                    slot!($to) = $value;
                    label += 1;
                    continue 'run;
                }};
            }
            macro_rules! give_back {
                ($value:expr) => {{
                    stack[base] = $value;
                    let Some(caller) = callers.pop() else { break 'run Stop::Halt };
                    (label, base) = (caller.label, caller.base as usize);
                    continue 'run;
                }};
            }

            // Only a call comes out of this match, with its arguments in place.
            let mut function = match code[label as usize] {
                Op::Halt => break Stop::Halt,
                Op::Return { from } => give_back!(slot!(from)),
                Op::Jump(target) => {
                    label = target;
                    continue;
                }
                Op::Move { to, from } => set_and_go_on!(to, slot!(from)),
                Op::Load { to, word } => set_and_go_on!(to, word),
                Op::Literal { to, index } => {
                    set_and_go_on!(to, heap.literal(program.literals[index as usize].clone()))
                }
                Op::Global { to, routine } => set_and_go_on!(to, global!(routine)),
                Op::Sibling { to, routine } => {
                    set_and_go_on!(to, Word::new(Class::Closure, routine, stack[base].address()))
                }
                Op::Build { to, tag, fields } => set_and_go_on!(to, build!(tag, fields)),
                Op::ReturnBuilt { tag, fields } => give_back!(build!(tag, fields)),
                Op::ReturnWord(word) => give_back!(word),
                Op::Close { to, routine, free } => {
                    let free = free.of(slots).iter().map(|&variable| slot!(variable));
                    set_and_go_on!(to, heap.allocate(Word::new(Class::Closure, routine, 0), free))
                }
                Op::Guard { on } => {
                    if !slot!(on).is(Class::Built) {
                        break Stop::Operand;
                    }
                    label += 1;
                    continue;
                }
                Op::Match { on, first, arms, fields } => {
                    let word = slot!(on);
                    let Some(index) = program.index_among(word, first, arms.length) else {
                        break Stop::Operand;
                    };
                    let arm = program.arms[(arms.start + index) as usize];
                    for field in 0..arm.fields as usize {
                        slot!(fields as usize + field) = heap.cells[word.address() + field];
                    }
                    label = arm.label;
                    continue;
                }
                Op::Project { to, from, first, field } => {
                    let record = slot!(from);
                    if program.index_among(record, first, 1).is_none() {
                        break Stop::Operand;
                    }
                    set_and_go_on!(to, heap.cells[record.address() + field as usize])
                }
                Op::Int { to, op, first, left, right } => {
                    let operands = slot!(left).as_int().zip(slot!(right).as_int());
                    let Some(answer) = operands.and_then(|(x, y)| op.on_two(x, y)) else {
                        break Stop::Operand;
                    };
                    set_and_go_on!(to, heap.answer(answer, first))
                }
                Op::Float { to, op, first, left, right } => {
                    let operands = heap.as_float(slot!(left)).zip(heap.as_float(slot!(right)));
                    let Some(answer) = operands.and_then(|(x, y)| op.on_two(x, y)) else {
                        break Stop::Operand;
                    };
                    set_and_go_on!(to, heap.answer(answer, first))
                }
                Op::Operate { to, operation, first, arguments } => {
                    // One operation can allocate much.
                    if heap.is_full() {
                        break Stop::Pause;
                    }
                    let mut words = [Word::NONE; 4];
                    words.iter_mut().zip(arguments.of(slots)).for_each(|(word, &from)| *word = slot!(from));
                    let words = &words[..arguments.length as usize];
                    let Some(result) = heap.operate(operation, first, words) else { break Stop::Operand };
                    set_and_go_on!(to, result)
                }
                Op::Array { to, parts } => {
                    let parts = parts.of(slots);
                    let items = parts[2..].iter().map(|&item| slot!(item));
                    set_and_go_on!(to, heap.array(slot!(parts[0]), slot!(parts[1]), items))
                }
                Op::Call { to, callee, arguments } => {
                    let function = callee!(callee);
                    for (position, &from) in arguments.of(slots).iter().enumerate() {
                        slot!(to as usize + 1 + position) = slot!(from);
                    }
                    callers.push(Caller { label: label + 1, base: base as u32 });
                    (base, count) = (base + to as usize, arguments.length as usize);
                    function
                }
                Op::TailCall { callee, arguments } => {
                    let function = callee!(callee);
                    for (position, &from) in arguments.of(slots).iter().enumerate() {
                        slot!(1 + position) = slot!(from);
                    }
                    count = arguments.length as usize;
                    function
                }
                Op::Enter => stack[base],
                Op::ApplyToRest => {
                    count = stack[base].number() as usize;
                    slot!(count + 1)
                }
            };

            label = ENTER;
            loop {
                stack[base] = function;
                if calls_left == 0 {
                    break 'run Stop::Pause;
                }
                calls_left -= 1;
                macro_rules! need {
                    ($slots:expr) => {
                        if base + $slots > stack.len() {
                            break 'run Stop::Room(base + $slots);
                        }
                    };
                }

                if function.is(Class::Closure) {
                    let entry = &entries[function.tag() as usize];
                    let arity = entry.arity as usize;
                    if entry.slots == 0 {
                        break 'run Stop::Callee;
                    } else if count == arity {
                        need!(entry.slots as usize);
                        for variable in 0..entry.free as usize {
                            slot!(1 + arity + variable) = heap.cells[function.address() + variable];
                        }
                        label = entry.label;
                        continue 'run;
                    } else if count < arity {
                        give_back!(heap.sized(Class::Partial, &stack[base..=base + count]));
                    }
                    // The arguments that are left over wait, after their number, in a frame of their own.
                    let rest = count - arity;
                    need!(count + 2 + arity);
                    for position in 1..=arity {
                        slot!(count + 1 + position) = slot!(position);
                    }
                    for position in 1..=rest {
                        slot!(position) = slot!(arity + position);
                    }
                    for position in 1..=arity {
                        slot!(rest + 1 + position) = slot!(count + 1 + position);
                    }
                    stack[base] = Word::int(rest as u64);
                    callers.push(Caller { label: APPLY_TO_REST, base: base as u32 });
                    (base, count) = (base + rest + 1, arity);
                } else if function.is(Class::Partial) {
                    let earlier = function.tag() as usize - 1;
                    need!(1 + earlier + count);
                    for position in (1..=count).rev() {
                        slot!(earlier + position) = slot!(position);
                    }
                    for position in 1..=earlier {
                        slot!(position) = heap.cells[function.address() + position];
                    }
                    (function, count) = (heap.cells[function.address()], earlier + count);
                } else {
                    break 'run Stop::Callee;
                }
            }
        };
        *position = Position { label, base, count };
        (stop, CALLS_PER_SPRINT - calls_left)
    }
}
