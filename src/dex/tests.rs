//! Edits, shown as the code that results once it has been written and read again.

use insta::assert_snapshot;

use super::*;

const OWNER: &str = "La/Main;";

fn add_class<'a>(dex: &mut Dex<'a>, name: &str, signature: &str, code: Code<'a>) {
    let (id, object) = (
        dex.pool.add_type(name),
        dex.pool.add_type("Ljava/lang/Object;"),
    );
    let mut class = Class::new(id, Access::PUBLIC, object);
    let method = dex.pool.add_method(name, "run", signature).unwrap();
    class
        .methods
        .push(Method::new(method, Access::STATIC, code));
    dex.classes.push(class);
}

/// The lines of `code` in a written file, without any `nop`.
fn written<'a>(mut dex: Dex<'a>, signature: &str, code: Code<'a>) -> String {
    add_class(&mut dex, OWNER, signature, code);
    let files = dex.write().unwrap();
    let dex = Dex::parse(&files[0]).unwrap();
    let text = dex.disassemble_method(&dex.classes[0].methods[0]).unwrap();
    text.replace("    nop\n", "")
}

fn call(dex: &mut Dex, name: &str) -> Instruction {
    let method = dex.pool.add_method("La/Hooks;", name, "()V").unwrap();
    Instruction::new(Op::InvokeStatic, [], method)
}

/// A loop whose first instruction is a call in a try range.
fn guarded_loop(dex: &mut Dex) -> Body {
    let mut body = Body::new(1, 2);
    let (again, target) = (body.label(), body.label());
    body.place(again);
    body.items.push(Item::Debug(DebugEvent::Line(7)));
    body.begin_try(&[Handler { ty: None, target }]);
    body.push(
        Op::InvokeStatic,
        [1, 2],
        dex.pool.add_method(OWNER, "next", "(J)I").unwrap(),
    );
    body.push(Op::MoveResult, [0], ());
    body.push(
        Op::PackedSwitch,
        [0],
        Operand::Cases([(3, again), (4, target)].into()),
    );
    body.end_try();
    body.place(target);
    body.push(Op::ReturnVoid, [], ());
    body
}

#[test]
fn insertions_avoid_try_ranges_and_keep_results_with_their_calls() {
    let mut dex = Dex::new();
    let mut body = guarded_loop(&mut dex);
    let (position, _) = body.instructions().next().unwrap();
    body.insert_after(position, [call(&mut dex, "after")]);
    body.insert_before(position, [call(&mut dex, "before")]);
    let proto = dex.pool.add_signature("(J)V").unwrap();
    assert_eq!(body.add_registers(300, &dex.pool, proto), Ok(3));
    assert_snapshot!(written(dex, "(J)V", body.encode().unwrap()), @r"
    .method static run(J)V
        .registers 305
        move-wide/from16 v1, v303
      :L0
        .line 7
        invoke-static {}, La/Hooks;->before()V
        .try any -> :L1
        invoke-static {v1, v2}, La/Main;->next(J)I
        move-result v0
        .end try
        invoke-static {}, La/Hooks;->after()V
        .try any -> :L1
        packed-switch v0, 3 -> :L0, 4 -> :L1
        .end try
      :L1
        return-void
    ");
}

#[test]
fn prepending_and_retargeting_move_lines_tries_and_payloads_along() {
    let mut dex = Dex::new();
    let mut code = guarded_loop(&mut dex).encode().unwrap();
    for number in 0..0x10000 {
        dex.pool
            .add_method("La/Unused;", &format!("m{number}"), "()V")
            .unwrap();
    }
    let hook = dex.pool.add_method("La/Hooks;", "next", "(J)I").unwrap();
    code.retarget(0, Op::InvokeStatic, hook).unwrap();
    assert!(code.retarget(3, Op::InvokeStatic, hook).is_err());
    code.prepend(&[call(&mut dex, "entered")]).unwrap();
    let found = code.scan().find(|it| it.method() == Some(hook)).unwrap();
    assert_eq!(code.lines().unwrap().at(found.address), Some(7));
    assert_snapshot!(written(dex, "(J)V", code), @r"
    .method static run(J)V
        .registers 3
        invoke-static {}, La/Hooks;->entered()V
      :L0
        .line 7
        .try any -> :L1
        invoke-static {v1, v2}, La/Hooks;->next(J)I
        move-result v0
        packed-switch v0, 3 -> :L0, 4 -> :L1
        .end try
      :L1
        return-void
    ");
}

#[test]
fn a_string_that_turns_jumbo_widens_the_branches_over_it() {
    let mut dex = Dex::new();
    let mut body = Body::new(1, 1);
    let (near, far) = (body.label(), body.label());
    body.push(Op::IfLtz, [1], far);
    body.push(Op::Goto, [], near);
    body.push(Op::ConstString, [0], dex.pool.add_string("z"));
    (3..127).for_each(|_| body.push(Op::Nop, [], ()));
    body.place(near);
    (129..0x7fff).for_each(|_| body.push(Op::Nop, [], ()));
    body.place(far);
    body.push(Op::ReturnVoid, [], ());
    let code = body.encode().unwrap();
    assert_eq!(code.units(), 0x8000);
    for number in 0..0x10000 {
        dex.pool.add_string(&number.to_string());
    }
    assert_snapshot!(written(dex, "(I)V", code), @r#"
    .method static run(I)V
        .registers 2
        if-gez v1, :L0
        goto/32 :L2
      :L0
        goto/16 :L1
        const-string/jumbo v0, "z"
      :L1
      :L2
        return-void
    "#);
}

#[test]
fn lines_within_instructions_do_not_displace_the_real_ones() {
    let mut dex = Dex::new();
    let mut body = Body::new(0, 0);
    body.insert_at_entry([call(&mut dex, "first"), call(&mut dex, "second")]);
    body.push(Op::ReturnVoid, [], ());
    let mut code = body.encode().unwrap();
    let mut writer = debug::DebugWriter::new(code.debug.to_mut(), 0, 0);
    (0..20).for_each(|address| writer.event(address, DebugEvent::Line(address + 1)));
    writer.finish();

    let again = code.decode(&dex.pool).unwrap().encode().unwrap();
    let lines = [0, 3, 6].map(|address| again.lines().unwrap().at(address));
    assert_eq!(lines, [1, 4, 7].map(Some));
}

/// A class whose one method calls `calls` methods that nothing else does.
fn add_caller(dex: &mut Dex, name: &str, calls: usize) {
    let mut body = Body::new(0, 0);
    for number in 0..calls {
        let method = dex
            .pool
            .add_method(name, &format!("m{number}"), "()V")
            .unwrap();
        body.push(Op::InvokeStatic, [], method);
    }
    body.push(Op::ReturnVoid, [], ());
    add_class(dex, name, "()V", body.encode().unwrap());
}

#[test]
fn classes_spill_at_exactly_the_limit() {
    let mut dex = Dex::new();
    add_caller(&mut dex, "La/A;", 0x10000 - 2);
    add_caller(&mut dex, "La/B;", 0);
    assert_eq!(dex.write().unwrap().len(), 1);

    add_caller(&mut dex, "La/C;", 1);
    let files = dex.write().unwrap();
    let [first, second] = [0, 1].map(|index| Dex::parse(&files[index]).unwrap());
    assert_eq!(
        (first.classes.len(), second.pool.method_ids().len()),
        (2, 2)
    );
    assert_eq!(
        first.disassemble(&first.classes[0]),
        dex.disassemble(&dex.classes[0])
    );
    assert_eq!(
        second.disassemble(&second.classes[0]),
        dex.disassemble(&dex.classes[2])
    );

    add_caller(&mut dex, "La/D;", 0x10000);
    assert_eq!(dex.write(), Err(Error::ClassTooLarge("La/D;".into())));
}

#[test]
fn a_superclass_added_later_is_written_first() {
    let mut dex = Dex::new();
    add_caller(&mut dex, "La/Child;", 0);
    add_caller(&mut dex, "La/Parent;", 0);
    dex.classes[0].superclass = Some(dex.classes[1].id);
    let files = dex.write().unwrap();
    let dex = Dex::parse(&files[0]).unwrap();
    assert_eq!(dex.pool.descriptor(dex.classes[0].id), "La/Parent;");
}

#[test]
fn an_operand_that_fits_no_form_is_named() {
    let mut body = Body::new(20, 0);
    body.push(Op::ArrayLength, [17, 0], ());
    assert_snapshot!(
        body.encode().err().unwrap(),
        @"the edited code cannot be encoded: array-length on registers [17, 0] has operands that fit none of its forms"
    );
}
