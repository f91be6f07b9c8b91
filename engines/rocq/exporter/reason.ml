let of_exception error =
  let text =
    match error with
    | Failure text | Sys_error text | Invalid_argument text -> text
    | CErrors.UserError text -> Pp.string_of_ppcmds text
    | System.Bad_magic_number _ | System.Bad_version_number _ -> "this version of Rocq did not write it"
    | _ -> Printexc.to_string error
  in
  let line = String.map (function '\n' -> ' ' | other -> other) text in
  if String.is_valid_utf_8 line then line else String.escaped line
