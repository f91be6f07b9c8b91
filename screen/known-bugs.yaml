# Rocq's known soundness bugs, by version, and what stands between each and a verdict.
# Drawn from dev/doc/critical-bugs.md, the changelogs and the regression tests in Rocq's
# repository. Where a bug has no issue, the number is that of the pull request that fixes it.
# A bug that is screened in some forms only has two entries, one of them open.
#
# A new bug costs an entry here, a shape in shape.ml and a control under controls/kernel.

shapes:
  fix-without-binders:
    found: a fixpoint whose body is not written as functions up to its decreasing argument
    advice: After the `fix` tactic, introduce every argument up to the decreasing one before doing anything else.
  let-as-recursive-argument:
    found: a fixpoint that binds a `let` before its decreasing argument and passes it to a recursive call
    advice: Move the `let` after the decreasing argument.
  cofix-type-behind-let:
    found: a cofixpoint under a `let`, whose type has free variables and is not written as a coinductive type
    advice: Unfold the cofixpoint's type until it ends in the coinductive type's own name.
  open-mutual-cofix:
    found: a mutual cofixpoint over several types, whose bodies use an outer variable that its types do not
    advice: Pass that variable as an argument to each function of the cofixpoint.
  let-before-match-arguments:
    found: a match whose return clause binds a `let`, then takes a function and an argument whose type is a variable
    advice: Inline the `let` of the return clause, for example with `cbv zeta` before `destruct`.
  let-in-polymorphic-inductive:
    found: a universe-polymorphic inductive type whose constructor or indices bind a `let` that can depend on a universe
    advice: Replace the `let` or `:=` field with a separate definition, or make the type monomorphic.
  let-in-signature:
    found: an inductive type with a `let`, in a module signature or named like a type of one
    advice: Replace the `let` or `:=` field with a separate definition, or declare the type outside the signature.
  let-beside-sprop:
    found: an inductive type with a `let`, or a match on one, in a file that uses SProp
    advice: Replace the `let` or `:=` field with a separate definition, or use Prop instead of SProp.
  vm-cast-of-functions:
    found: an equation between functions that is checked by the virtual machine
    advice: Prove it with `reflexivity` or `cbv` instead of `vm_compute`, or apply the functions to arguments first.
  too-many-constructors:
    found: an inductive type in which more than 242 constructors take arguments
    advice: Group the constructors into several smaller types.
  oversized-array:
    found: an array literal of more than 4194303 items
    advice: Split the data over several arrays.
  false-shift-axiom:
    found: a use of the axiom `Sint63Axioms.asr_spec`, which is false for shifts of 63 bits or more
    advice: Use `Sint63.div` by a power of two instead of `asr`.

versions:
  "9.2.0":
    # Guard checking
    - issue: 21839
      summary: The guard checker reduces an inner fixpoint's body in the wrong context.
      status: screened
      shapes: [fix-without-binders]
      controls: [fix-body-that-is-not-a-function]
