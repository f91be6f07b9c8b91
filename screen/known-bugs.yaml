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
  match-argument-of-variable-type:
    found: a match whose return clause takes a function and then an argument whose type is one of the match's indices or stands under a `let`
    advice: Generalise the function after the other hypotheses, and inline any `let` of the return clause.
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
  variable-behind-unused-let:
    found: a `let` whose value is just a variable, wrapped in another `let` or a redex
    advice: Use the variable itself, or end the proof that holds the `let` with `Qed`.
  too-many-constructors:
    found: an inductive type in which more than 242 constructors take arguments
    advice: Group the constructors into several smaller types.
  open-array-as-argument:
    found: an array literal with free variables that is bound by a `let` or passed to a function
    advice: State the fact for an arbitrary array, with hypotheses on its items.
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
      controls:
        - fix-body-that-is-not-a-function
        - fix-in-a-mutual-block
        - fix-in-a-sealed-functor
        - fix-in-a-section-definition
    - issue: 22021
      summary: The guard checker skips the types of some binders of a nested fixpoint.
      status: open
      note: No proof of False is known, and honest nested recursion has the same shape.
    - issue: 22382
      summary: The guard checker counts a let as a parameter when it looks for parameters that never change.
      status: screened
      shapes: [let-as-recursive-argument, fix-without-binders]
      controls: [let-passed-to-a-recursive-call]
    - issue: 22386
      summary: A cofixpoint's type is looked up with shifted variables, so an inductive type can pass for a coinductive one.
      status: screened
      shapes: [cofix-type-behind-let]
      controls: [cofix-of-an-inductive-type]
    - issue: 22389
      summary: Inside another cofixpoint, all the bodies of a mutual cofixpoint are checked against one type.
      status: screened
      shapes: [open-mutual-cofix]
      controls: [mutual-cofix-inside-a-cofix]
    - issue: 22763
      summary: The guard checker misreads a return clause after a function argument, which refutes propositional extensionality.
      status: screened
      shapes: [match-argument-of-variable-type]
      controls: [let-in-a-return-clause, let-among-indices-of-a-match]
    - issue: 22763
      summary: The guard checker misreads a return clause that takes its form only once definitions are unfolded.
      status: open
      note: >-
        The screen does not reduce terms. A proof of False needs propositional extensionality,
        so a catalog that does not allow that axiom is safe.

    # Conversion and universes
    - issue: 21970
      summary: Conversion substitutes universes twice in a constructor's let.
      status: screened
      shapes: [let-in-polymorphic-inductive]
    - issue: 22391
      summary: Conversion does not instantiate the universes in a constructor's let.
      status: screened
      shapes: [let-in-polymorphic-inductive]
      controls:
        - let-in-a-polymorphic-constructor
        - let-hidden-in-a-polymorphic-constructor
        - let-in-a-polymorphic-parameter
    - issue: 22383
      summary: Variance inference skips the value of a constructor's let.
      status: screened
      shapes: [let-in-polymorphic-inductive]
      controls: [let-in-a-cumulative-constructor]
    - issue: 22376
      summary: Variance inference skips the arguments of a stuck match on a strict proposition.
      status: open
      note: >-
        The known proof of False needs definitional UIP, which the audit and the screen refuse.
        The code is also reached by a match on an empty strict proposition, with no known exploit.
      controls: [variance-behind-a-strict-match]
    - issue: 22380
      summary: Lazy reduction reads a stuck match back without its universe substitution.
      status: open
      note: >-
        The known proof of False needs definitional UIP, which the audit and the screen refuse.
        The code is wrong without it too, and any match in a polymorphic definition has the shape.
      controls: [stuck-match-keeps-its-universes]
    - issue: 22378
      summary: Under a match that binds a let, conversion takes a variable for a strict proof bound near it.
      status: screened
      shapes: [let-beside-sprop]
      controls: [let-shifts-relevance]
    - issue: 22378
      summary: Conversion takes a variable for a strict proof, where the let and the use of SProp are in different files.
      status: open
      note: The screen reads each file alone, and honest proofs use either part.
    - issue: 22761
      summary: Closing a section gives a primitive projection the wrong type if a parameter is a let.
      status: refused
      note: The re-check computes the projections' types again.
      controls: [projection-after-a-section]

    # Primitive values
    - issue: 22716
      summary: An array literal may exceed the maximum length, on which reduction and the virtual machine then disagree.
      status: screened
      shapes: [oversized-array]
      note: There is no control, because such a literal takes tens of seconds to compile.
    - issue: 22772
      summary: An array literal that reduction moves under a binder confuses its variables with the new one.
      status: screened
      shapes: [open-array-as-argument]
      controls: [array-under-a-binder]
    - issue: 22772
      summary: An array that a function builds confuses its variables in the same way.
      status: open
      note: >-
        Honest programs on arrays have the same shape. Leaving the array primitives off the list
        of allowed axioms does not help, because the audit misses those that only types mention.
    - issue: 22462
      summary: The standard axiom on the signed right shift is false for shifts of 63 bits or more.
      status: screened
      shapes: [false-shift-axiom]
      note: A catalog should also leave Sint63Axioms.asr_spec off its list of allowed axioms.
      controls: [axiom-on-long-shifts]

    # The virtual machine and native compilation
    - issue: 22651
      summary: The virtual machine expands one function of a mutual fixpoint into another when it compares functions.
      status: screened
      shapes: [vm-cast-of-functions]
      controls: [vm-compares-a-mutual-fixpoint]
    - issue: 22651
      summary: The virtual machine confuses the functions of a mutual fixpoint when a definition hides that functions are compared.
      status: open
      note: The screen does not reduce terms, and the re-check needs the virtual machine for long computations.
    - issue: 22760
      summary: The virtual machine misnumbers a branch's variables in a type with hundreds of constructors that take arguments.
      status: screened
      shapes: [too-many-constructors]
      note: The shape is the declaration, so a catalog must not declare such a type either.
      controls: [vm-compares-a-late-constructor]
    - issue: 22930
      summary: The virtual machine merges a run of stack copies, and reads a slot before it is written.
      status: screened
      shapes: [variable-behind-unused-let]
      controls: [vm-copies-overlapping-slots]
    - issue: 22930
      summary: The virtual machine reads an unwritten slot in code that inlining or type inference puts together.
      status: open
      note: The screen sees only stored terms, in which each part is ordinary.
    - issue: 13439
      summary: The virtual machine overflows a buffer on very large records and closures.
      status: open
      note: It needs memory corruption, and no proof of False is known.
    - issue: 16891
      summary: Unsafe tactics can make the virtual machine run an ill-typed term, which corrupts memory.
      status: open
      note: >-
        It happens while compiling and leaves no shape. Control of the compiler's memory would
        give control of the compiled file's bytes.
    - issue: 22364
      summary: Native compilation gives the same OCaml name to different Rocq names.
      status: refused
      note: Native compilation is off.

    # Modules
    - issue: 22387
      summary: Module subtyping compares inductive types up to their lets, which a match can bind.
      status: screened
      shapes: [let-in-signature]
      note: >-
        With the let only in an implementation from another file, the functor's matches become
        ill-formed and the re-check fails. A catalog's signatures must be free of the shape too.
      controls:
        - let-in-an-inductive-of-a-signature
        - let-included-in-a-signature
        - let-in-an-implementation-only
    - issue: 22510
      summary: Module subtyping ignores which parameters are uniform, which refutes propositional extensionality.
      status: refused
      note: The re-check tests the applied functor's types for positivity again.
      controls: [parameter-uniform-in-a-signature-only]
    - issue: 22409
      summary: Including a functor application records wrong equalities between names.
      status: open
      note: Rocq's notes say that only a change made after 9.2.0 lets it prove False. Honest proofs include functors.

    # What Print Assumptions and the re-check's report miss
    - issue: 12155
      summary: Print Assumptions loses a disabled check when a functor inlines a parameter.
      status: refused
      note: The re-check refuses the inlined term.
    - issue: 16646
      summary: Print Assumptions misses universe checks that were off while a functor was applied.
      status: refused
      note: The re-check applies the functor again, with the checks on.
      controls: [functor-applied-without-universe-checks]
    - issue: 22287
      summary: Universe checks stay off, unrecorded, after a module that turned them off locally.
      status: refused
      note: The re-check runs with the checks on.
    - issue: 21825
      summary: Print Assumptions does not look at the types of definitions.
      status: open
      note: >-
        The audit can miss an axiom that only a type mentions. The proof term does not use it,
        so this alone proves nothing false.
    - issue: 22618
      summary: The re-check's report misses an axiom used through an inductive type of a sealed module.
      status: refused
      note: The audit takes axioms from Print Assumptions, which finds it.
      controls: [axiom-in-a-sealed-constructor]

    # Crafted files and plugins
    - issue: 7609
      summary: The kernel and the re-check believe a name's recorded alias.
      status: refused
      note: It needs a plugin or a crafted file. Plugins are refused and every file is compiled from source.
    - issue: 12439
      summary: The re-check believes the recorded types of primitives.
      status: refused
      note: It needs a crafted file, and every file is compiled from source.
    - issue: 22352
      summary: The re-check runs a file's stored bytecode without comparing it with the terms.
      status: refused
      note: It needs a crafted file, and every file is compiled from source.
    - issue: 22362
      summary: The re-check does not validate the layout of a file that it first meets as a dependency.
      status: refused
      note: It needs a crafted file, and every file is compiled from source.
    - issue: 22884
      summary: The re-check believes forged aliases between the fields of modules.
      status: refused
      note: It needs a crafted file, and every file is compiled from source.
    - issue: 22886
      summary: The re-check accepts a module that uses one label twice.
      status: refused
      note: It needs a crafted file, and every file is compiled from source.
    - issue: 22769
      summary: Rewrite rules misplace variables when a replacement has more binders than its pattern.
      status: refused
      note: The compiler runs without rewrite rules.
