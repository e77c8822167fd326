//! What the host mends or refuses in a query that the model has written.

use levpro_prompts::lead::Intent::*;

use crate::desk::{Desk, Scripted};

fn boats() -> Desk<Scripted> {
    let files = [
        ("boats.csv", "boat,colour,town\nSula,red,Oban\nTern,blue,Oban\nWren,red,Wick\n"),
        ("trips.csv", "boat,miles\nSula,4\nTern,5\nWren,7\nSula,1\n"),
    ];
    Desk::new(Scripted::default(), &files)
}

#[test]
fn a_word_is_sought_in_the_column_that_has_it() {
    let sql = "SELECT sum(miles) FROM trips JOIN boats ON trips.boat = boats.boat WHERE boats.town = 'red'";
    let mut desk = boats();
    let reply = desk.ask(Calculate, "Miles in trips.csv of the red ones in boats.csv?", &[], &[sql]);
    assert!(reply.starts_with("**12**"), "{reply}");
}

#[test]
fn rows_are_grouped_only_as_asked_and_their_sums_are_added_up() {
    let sql = "SELECT boats.colour, boats.town, sum(miles) FROM trips JOIN boats ON trips.boat = boats.boat \
               GROUP BY boats.colour, boats.town";
    let mut desk = boats();
    let reply = desk.ask(Calculate, "Miles in trips.csv for each town", &[], &[sql]);
    assert!(reply.contains("| Oban | 10 |\n| Wick | 7 |\n\n**17** in all"), "{reply}");
    let reply = desk.ask(Calculate, "which has least?", &["next"], &["no condition | row with lowest miles"]);
    assert!(reply.contains("| Wick | 7 |") && !reply.contains("Oban"), "{reply}");
}

#[test]
fn a_query_may_take_several_lines() {
    let sql = "SELECT sum(miles)\nFROM trips\nJOIN boats ON trips.boat = boats.boat\nWHERE colour = 'red'";
    assert!(
        boats()
            .ask(Calculate, "Miles in trips.csv of the red in boats.csv?", &[], &[sql])
            .starts_with("**12**")
    );
}

#[test]
fn figures_by_group_say_whose_they_are() {
    let mut desk = boats();
    let reply = desk.ask(
        Calculate,
        "Average in trips.csv for each",
        &[],
        &[r#"SELECT avg("miles") FROM t GROUP BY "boat""#],
    );
    assert!(reply.contains("| Sula | 2.5 |"), "{reply}");
}

#[test]
fn a_join_on_numbers_that_have_nothing_to_do_with_each_other_is_never_shown() {
    let files =
        [("crew.csv", "id,name,age\n1,Ada,30\n2,Bo,5\n"), ("pay.csv", "crew_id,sum\n1,5\n2,70\n1,8\n")];
    let wrong = "SELECT name, sum FROM crew JOIN pay ON crew.age = pay.sum";
    let mut desk = Desk::new(Scripted::default(), &files);
    let reply = desk.ask(Calculate, "Who in crew.csv got what in pay.csv?", &[], &[wrong, wrong]);
    assert!(reply.starts_with("I could not work that out"), "{reply}");
    assert!(desk.asked[1].contains("crew.age = pay.sum is not among the joins"), "{:?}", desk.asked);
}
