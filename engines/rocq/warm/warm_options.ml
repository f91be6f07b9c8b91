type binding = { folder : string; name : string; short_names : bool }
type t = { bindings : binding list; output : string option; others : string list }

let rec parse = function
  | [] -> { bindings = []; output = None; others = [] }
  | (("-Q" | "-R") as flag) :: folder :: name :: rest ->
      let options = parse rest in
      { options with bindings = { folder; name; short_names = flag = "-R" } :: options.bindings }
  | "-o" :: output :: rest -> { (parse rest) with output = Some output }
  | other :: rest ->
      let options = parse rest in
      { options with others = other :: options.others }
