## Results

wrote = Wrote { $path }.
wrote-many = Wrote { $count ->
        [one] one file
       *[other] { $count } files
    }: { $paths }.
moved = Moved { $count ->
        [one] one file
       *[other] { $count } files
    }:
copied = Copied { $count ->
        [one] one file
       *[other] { $count } files
    }:
first-letter = The first reads:
chart = Here is the chart.
no-rows = No row matches.
all-found = All of them are in { $path }.
most-in-all = With all of their documents added up, { $name } has the most: { $total }.
no-values = The matching rows have no value for that.
no-difference = They say the same.
nothing-collected = I found no { $kind }.
changed = Changed: { $text }
added = Added: { $text }
removed = Removed: { $text }
reordered = In another place: { $text }

## What a result rests on

read-files = Read { $read } of { $total } files in { $folder }.
top-folder = the top folder
read-whole = Read all of { $paths }.
read-share = Read only part of { $path }, about { $percent }%: the passages on your request.
read-in-part = Read only part of these, which are long or have pages with no text: { $paths }.
unread-pages = Read only part of { $path }: some of its pages have no text that I can read.
others-named = Not read, as no part of this: { $paths }.
others-counted = The other { $count } documents there were not read.
other-kind = Left out, as no { $kind }: { $paths }.
copies = Left out, as a copy of another: { $paths }.
not-read = Could not read:
no-text = It has no text.
no-record = The model's answer on it was of no use.
no-value = Left out the { $field } of { $paths }, where I did not find it.
from-tables = From { $paths }{ $used }: { $query }
from-documents = Based on the query{ $used }: { $query }
rows-used = rows used: { $rows } of { $total }
rows-shown = Only { $shown } of its { $total } rows are shown here.
picked-rows = Based on { $rows } of { $total } rows: { $query }
matched = Checked against the { $rows } rows of { $path }.
unclear-dates = I could not read these as dates, so they fall in no period: { $dates }.
also-in-no-row = None of them has "{ $words }".
first-differences = This rests on only the first of the differences.
dates-as-others = In { $paths } I took the day and the month in the order that the other documents use.
own-figures = Neither the files nor your message has { $figures }. That is the model's own, so check it.
same-amount = Left out as a match, since only the amount agrees:
compared = Compared all of { $old } with { $new }.
left-in-place = Left out, and where they were, for lack of a value: { $paths }.
name-taken = There is a file { $path } already, and it stays as it was.
blanks-left = The table lacks a value for { $paths }, so the blank stays there.
no-column-for = No column fills { $names }, so that stays in each letter.
earlier-removed = Removed the earlier letters: { $paths }.
earlier-stay = You have changed these earlier letters, so they stay: { $paths }.

## What was not done, and what to try

parts-not-done = So I did not go on to the rest: { $parts }
changed-nothing = I changed no file just now. To have one changed, name it and say what should become of it.
no-end = I could not finish that, so I did nothing. Ask for a smaller piece of it.
cut-off = That is as far as I could write, so I saved nothing. Ask for something shorter.
no-file = I am not sure which file you mean, so I did nothing. Give its name.
no-files = I did not find those files, so I did nothing. Name their folder.
no-such-file = I did not find a file called { $name }, so I did nothing. Check its name.
not-found = I did not find "{ $description }", so I did nothing. Give the file's name, or paste its text.
only-a-guess = I did not find "{ $description }", so I did nothing. The nearest is { $path }: do you mean that one?
which-file = Which do you mean: { $paths }? I did nothing yet.
which-files = I am not sure that you mean these files, so I moved none: { $paths }. Say yes, or name their folder.
unreadable = Could not read { $path }. { $cause }
empty-file = Could not read { $path }: it has no text.
nothing-read = None of the files could be used, so I did nothing. Name the folder, or say what they are.
nothing-in-common = I found none of them in { $path }, by name or by amount, so I cannot match them. Check that it is the right table.
no-printed-rows = I found no such rows in { $path }, so I did nothing. Name the columns as they are printed.
no-versions = I did not find two versions to compare. The nearest are { $old } and { $new }. Name both files.
in-all = **{ $total }** in all
no-query = I could not work that out from the table. Put it another way, and name the columns.
in-no-row = None of them has "{ $words }", so I did nothing. Use a word that stands in them, or ask me to add a column for it.
no-result = The last job came to no result, so I saved nothing. Ask for it again, with the name of its files or their folder.
save-or-move = I changed nothing yet. Do you mean the files or the table? Say "move those files to" and the folder, or "save it as a spreadsheet".
no-folder = This chat has no files to read, so I did nothing. Open their folder, or attach them.
no-such-rows = I could not tell which of them you mean, so I changed nothing. Ask me to add the column that tells them apart, and then to keep those rows.
no-chart = I could not draw that. { $cause }
no-pattern = I did not understand where the files should go, so I moved none. Say it like "a folder for each sender" or "name them by date".
no-condition = I did not understand which of the files you mean, so I moved none. Ask for a list of them first, and then to move those.
no-values-to-move = I did not find { $fields } in enough of those files, so I moved none. Say what they call it.
which-to-put-back = I could not tell which of them are to go back, so I moved none. Name the files, or say "undo" for all.
none-to-move = None of the files is one of those, so I moved none.
nothing-to-move = No file needed moving.
which-table = I found no such documents, so I wrote nothing. The nearest is the table { $path }: do you mean that one?
which-list = I wrote nothing yet. Do you want a letter for each row of { $path }?
no-blanks = { $path } has no blanks to fill, so I wrote nothing. Mark them like {"[Name]"}.
no-columns = None of the letter's blanks fits a column, so I wrote nothing. Name them after { $columns }.
too-many-letters = That would be { $rows } letters, so I wrote none. I can write from 1 to { $limit }: say which rows you mean.
too-long = That would take about { $minutes } minutes, so I stopped. What was read is kept: ask again to go on, or name fewer files.
read-only = I may only read in this chat, so I changed nothing.
outside-subject = That would have changed { $path }, which you did not ask for, so I changed nothing.
not-changed = Not done for { $paths }. { $cause }

## Names

column-file = file
column-party = from
column-addressee = to
column-date = date
column-amount = amount
column-currency = currency
column-mentions = mentions { $word }
column-found = found in { $name }
name-table = Table
name-result = Result
name-draft = Draft
name-letters = Letters
name-differences = Differences
name-summary = { $name } (summary)
