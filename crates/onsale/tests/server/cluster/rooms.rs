//! One waiting room for all nodes.

use super::*;

/// A room for one, which five have joined through different nodes.
fn five_have_joined() -> ([Server; 3], [Form; 5], Vec<Reply>) {
    let all = nodes(&site(), &gala_catalog("door = 'room'\nroom_size = 1", "capacity = 9"));
    let forms = [(); 5].map(|()| Form::new(GALA));
    let join = |(form, node): (&Form, &Server)| {
        // The nodes' clocks agree only to within a call to the database.
        std::thread::sleep(std::time::Duration::from_millis(100));
        node.join(form)
    };
    let turns = forms.iter().zip(all.iter().cycle()).map(join).collect();
    (all, forms, turns)
}

/// The last asks first, so that asking early is seen not to help. Gives who is let in.
fn ask(nodes: &[&Server], turns: &mut [Reply]) -> Vec<usize> {
    let mut admitted = Vec::new();
    for ((index, turn), node) in turns.iter_mut().enumerate().rev().zip(nodes.iter().cycle()) {
        if turn["status"] != "admitted" {
            *turn = node.ask_turn(turn).is(200);
            admitted.extend((turn["status"] == "admitted").then_some(index));
        }
    }
    admitted
}

#[test]
fn people_are_let_in_in_the_order_in_which_they_joined_any_node() {
    let ([a, b, c], forms, mut turns) = five_have_joined();
    assert_eq!(turns[4]["ahead"], 3);
    for next in 1..5 {
        b.buy(&forms[next - 1].with_pass(&turns[next - 1]));
        let mut admitted = Vec::new();
        wait_until("someone is let in", || {
            admitted = ask(&[&c, &a, &b], &mut turns);
            !admitted.is_empty()
        });
        assert_eq!(admitted, [next]);
    }
    a.passes_audit();
}

#[test]
fn after_a_change_of_writer_the_room_waits_for_all_to_ask_again_and_keeps_their_order() {
    let ([a, b, c], forms, mut turns) = five_have_joined();
    let killed_at = a.now();
    a.kill();
    b.pay(&b.insist(&forms[0].with_pass(&turns[0])));
    let mut admitted = Vec::new();
    wait_until("someone is let in", || {
        b.advance(2);
        admitted = ask(&[&b, &c], &mut turns);
        !admitted.is_empty()
    });
    assert_eq!(admitted, [1]);
    assert!(b.now().as_second() - killed_at.as_second() >= 40);
}
