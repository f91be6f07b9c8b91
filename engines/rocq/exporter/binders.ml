let most = 256

let rec leading count type_ =
  match Constr.kind type_ with
  | _ when count = 0 -> []
  | Prod ({ binder_name = Name name; _ }, _, body) -> Names.Id.to_string name :: leading (count - 1) body
  | Prod ({ binder_name = Anonymous; _ }, _, body) -> "" :: leading (count - 1) body
  | LetIn (_, _, _, inner) | Cast (inner, _, _) -> leading count inner
  | _ -> []

let write out : Modules.source -> unit = function
  | Constant body | Primitive_type (_, body) -> Wire.list Wire.bytes out (leading most body.const_type)
  | Block _ -> ()
