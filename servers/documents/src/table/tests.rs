use super::*;

fn table(text: &str) -> Table {
    Table::from_text(text, &Options::default()).unwrap()
}

impl Table {
    pub(crate) fn query(self, sql: &str) -> Result<Answer, Error> {
        query(&[self], sql)
    }
}

fn first_row(text: &str, sql: &str) -> String {
    sheet::line(&table(text).query(sql).unwrap().rows[0])
}

#[test]
fn a_file_gives_the_same_totals_however_it_was_saved() {
    let forms = [
        "day,item,cost\n,,$\n2031-02-13,Paint,１２００.５\n---,---,---\n2031-03-01,Nails,7\n",
        "day,item,cost\n2031-02-13,Paint,1200.5\n2031-03-01,Nails,7\n",
        "day;item;cost\r\n13.02.2031;Paint;1 200,50\r\n01.03.2031;Nails;7\r\n",
        "sep=|\nday|item|cost\n13/02/2031|Paint|1.200,50 €\n01/03/2031|Nails|7,00 €\n",
        "day\titem\tcost\t\n2/13/31\tPaint\t$1,200.50\t\n3/1/31\tNails\t$7\t\n",
        "Costs, 2031\n\nday,item,cost\n13 Feb 2031,Paint,\"1,200.50\"\n,,\n1 Mar 2031,Nails,7\nTotal,,1207.5\n\nPrinted in May\n",
        "Account,4417\nHolder,Shed Ltd\nday,item,cost\n2031-02-13,Paint,1200.5\nday,item,cost\n2031-03-01,Nails,7\n,,1207.5\n",
        "day,item,cost\n2031-02-13,Paint,1200.5\n,February total,1200.5\n2031-03-01,Nails,7\n,Итого за март,7\nGrand total:,,1207.5\n",
    ];
    for text in forms {
        assert_eq!(
            first_row(text, "SELECT sum(cost), count(*), max(day) FROM t"),
            "1207.5\t2\t2031-03-01",
            "{text}"
        );
    }
}

#[test]
fn an_accent_matches_however_it_is_composed() {
    assert_eq!(first_row("town,n\nKo\u{308}ln,2\nKöln,3\n", "SELECT sum(n) FROM t WHERE town = 'Köln'"), "5");
}

#[test]
fn a_name_is_found_without_its_quotes_and_in_any_case() {
    let text = "First name,When,Часы,Order by\nAda,May,2,Bo\nAda,June,3,Cy\n";
    let sql = "SELECT t.First name, first_name, t.When, часы FROM t WHERE часы > 2";
    assert_eq!(first_row(text, sql), "Ada\tAda\tJune\t3");
    assert_eq!(first_row(text, "SELECT Часы FROM t ORDER BY 1 DESC"), "3");
}

#[test]
fn a_firm_named_total_is_no_total() {
    let text = "day,payee,cost\n2031-01-02,Shed,5\n2031-01-03,Total,60\n2031-01-04,Mill,1\n";
    assert_eq!(first_row(text, "SELECT sum(cost) FROM t"), "66");
}

#[test]
fn what_is_ambiguous_is_named_to_the_query_that_reads_it_and_can_be_settled() {
    let text = "day,item,cost\n01/02/2031,Paint,1.234\n";
    let notes = |sql| table(text).query(sql).unwrap().notes.iter().map(Note::to_string).collect::<String>();
    assert!(notes("SELECT sum(cost) FROM t").contains("1.234 was read as 1.234"));
    assert!(notes("SELECT day FROM t").contains("01/02/2031 was read as 2031-01-02"));
    assert_eq!(notes("SELECT item FROM t"), "");

    let options =
        Options { decimal: Some(DecimalMark::Comma), dates: Some(DateOrder::DayFirst), ..Options::default() };
    let answer = Table::from_text(text, &options).unwrap().query("SELECT day, cost FROM t").unwrap();
    assert_eq!((sheet::line(&answer.rows[0]), answer.notes.len()), ("2031-02-01\t1234".into(), 0));
}

#[test]
fn a_stray_word_among_numbers_passes_no_comparison_and_is_named() {
    let answer = table("item,cost\na,1\nb,2\nc,30\nd,ask Bo\ne,n/a\n")
        .query("SELECT item FROM t WHERE cost > 5")
        .unwrap();
    assert_eq!((answer.rows_used, answer.table_rows), (Some(1), 5));
    assert!(answer.notes[0].fact.contains("(1): 'ask Bo'"), "{:?}", answer.notes);
}

#[test]
fn sqlite_gives_no_wrong_answer_in_silence() {
    let text = "город,код,n\nМосква,007,7\nмосква,012,2\n";
    assert_eq!(first_row(text, "SELECT max(n)/min(n), min(код) FROM t"), "3.5\t007");
    assert_eq!(
        first_row(text, "SELECT sum(DISTINCT n) FROM t WHERE город = 'МОСКВА' AND город LIKE 'МОС%'"),
        "9"
    );
    let refusal = |sql| table(text).query(sql).unwrap_err().to_string();
    assert!(refusal("SELECT sum(\"m\") FROM t").contains("no such column"));
    assert!(refusal("SELECT sum(город) FROM t").contains("'Москва' is not a number"));
    assert!(table("cost\n$5\n€6\n").query("SELECT sum(cost) FROM t").is_err());
}

#[test]
fn only_reading_is_allowed() {
    for sql in [
        "DELETE FROM t",
        "ATTACH ':memory:' AS other",
        "PRAGMA table_list",
        "SELECT 1; DROP TABLE t",
        "VACUUM INTO ':memory:'",
    ] {
        assert!(table("a\n1\n").query(sql).is_err(), "{sql}");
    }
}

#[test]
fn headers_of_years_of_two_rows_and_none_are_told_apart() {
    let names = |text| table(text).columns.into_iter().map(|column| column.name).collect::<Vec<_>>();
    assert_eq!(names("Town,2030,2031\nAsh,5,6\n"), ["Town", "2030", "2031"]);
    assert_eq!(
        names(",North,,South,\nTown,in,out,in,out\nAsh,1,2,3,4\n"),
        ["Town", "North in", "North out", "South in", "South out"]
    );
    assert_eq!(names("Ash,5\nElm,6\n"), ["column1", "column2"]);
    assert_eq!(first_row("cost\n1,5\n2,25\n", "SELECT sum(cost) FROM t"), "3.75");
}

#[test]
fn a_broken_row_is_refused_and_shown() {
    let refusal = |text| Table::from_text(text, &Options::default()).unwrap_err();
    assert!(refusal("item,cost\nPaint,5\nNails,1,200\nGlue,3\n").contains("Nails | 1 | 200"));
    assert!(refusal("item,cost\n\"Paint,5\nNails,1\n").contains("never closed"));
}

fn named(name: &str, text: &str) -> Table {
    Table { name: name.to_owned(), ..table(text) }
}

#[test]
fn tables_are_joined_by_their_names_and_only_those_that_are_read_add_notes() {
    let tables = [
        named("order", "id,client id,sum\n1,7,10\n2,7,5\n3,8,1\n"),
        named("client", "id,name\n7,Ada\n8,Bo\nTotal,\n"),
        named("other", "Title\n\na,b\n1,2\n"),
    ];
    let sql = r#"SELECT name, sum(sum) FROM t JOIN Client ON client.id = "client id" GROUP BY 1"#;
    let answer = query(&tables, sql).unwrap();
    assert_eq!(Vec::from_iter(answer.rows.iter().map(sheet::line)), ["Ada\t15", "Bo\t1"]);
    assert!(answer.notes.iter().all(|note| !note.fact.contains("Title")));
    assert_eq!(query(&tables, r#"SELECT max(rowid) FROM "order""#).unwrap().rows, [[Cell::Number(3.0)]]);
    assert!(
        query(&tables, "SELECT * FROM lost").unwrap_err().to_string().contains(r#"client("id", "name")"#)
    );
}

#[test]
fn a_key_is_known_by_its_name_or_by_its_texts_and_never_by_small_numbers_alone() {
    let tables = [
        named("orders", "id,client_id,item,count\n1,2,Nail,1\n2,2,Glue,2\n3,1,Nail,2\n"),
        named("clients", "id,name\n1,Ada\n2,Bo\n"),
        named("prices", "product,price\nNail,1\nGlue,2\nSaw,3\n"),
    ];
    let joins = "Joins: orders.client_id = clients.id, orders.item = prices.product";
    assert_eq!(outline(&tables, "").lines().last(), Some(joins));
}

#[test]
fn tables_join_by_the_columns_whose_names_agree_and_such_a_column_needs_no_table() {
    let table = |name: &str, text| Table {
        name: name.into(),
        ..Table::from_text(text, &Options::default()).unwrap()
    };
    let tables = [
        table("town", "name,land\nOban,Scotland\nCork,Ireland\nAyr,Scotland\n"),
        table("land", "land,port\nScotland,Oban\nIreland,Cork\n"),
    ];
    assert_eq!(links(&tables), [Link { from: (0, 1), to: (1, 0) }]);
    let sql =
        |join| format!("SELECT land, port FROM town {join} land ON town.land = land.land WHERE name = 'Ayr'");
    assert_eq!(query(&tables, &sql("JOIN")).unwrap().rows, [["Scotland", "Oban"].map(Cell::from_text)]);
    assert!(query(&tables, &sql("LEFT JOIN")).is_err());
}

#[test]
fn a_month_is_found_as_a_number_and_as_text() {
    for test in [
        "strftime('%m', day) = 4",
        "strftime('%m', day) = '04'",
        "substr(day, 6, 2) IN (4, 5)",
        "substr(day, 6, 2) < 6",
    ] {
        let found =
            table("day,n\n2031-04-13,1\n2031-06-13,2\n").query(&format!("SELECT n FROM t WHERE {test}"));
        assert_eq!(found.unwrap().rows, [[Cell::Number(1.0)]], "{test}");
    }
}
