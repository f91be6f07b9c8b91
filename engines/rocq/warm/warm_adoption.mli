(** Turns the state of a warm process into the one that a plain compile of one file would have after the same header. *)

(** The file that a warm process takes itself to be compiling. *)
val placeholder : string

(** Notes the image's load path, and adds to it. It must come before Rocq keeps its first state. *)
val prepare : Warm_options.binding list -> unit

(** Whether a file may return to a state from before the fork. A fork declines if it does, and had best do so before it has
    printed anything or used up time. *)
val may_go_back : string -> bool

(** Takes on a file's load path, and the name that its output has there. [None] if that could hide an installed library. *)
val adopt : Warm_options.binding list -> output:string -> Names.DirPath.t option
