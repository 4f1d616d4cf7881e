// Colours YAML a line at a time. It only has to look right: the server does the reading.
const LONGEST = 2000; // a longer line stays plain

const PLACEHOLDER = /(\{\{.*?\}\})/;
const TOKEN = new RegExp(
  [
    String.raw`(?<comment>(?<=^|\s)#.*)`,
    String.raw`(?<key>(?<=^\s*(?:- +)*|[{,] *)(?:[\w./-]+|"[^"]*")(?=:(?:\s|$)))`,
    String.raw`(?<string>(?<=^|[\s[{,])(?:"(?:[^"\\]|\\.)*"|'[^']*'))`,
    String.raw`(?<slot>\{\{.*?\}\})`,
    String.raw`(?<scalar>(?<=[:[,-] +|\[)(?:true|false|null|-?\d+(?:\.\d+)?)(?= *(?:$|[,\]}#])))`,
  ].join("|"),
  "g",
);
// A line that opens a block of text. The first group reaches to its key.
const OPENER = /^( *(?:- +)*)(?:[^\s#][^#]*: +)?[|>][-+\d]* *(?:#.*)?$/;

// blocks tells, for each line, whether it is text inside a block, where nothing but placeholders has a meaning.
export function blocks(lines) {
  let parent = -1;
  return lines.map((line) => {
    const indent = line.search(/\S/);
    if (parent >= 0 && (indent < 0 || indent > parent)) return true;
    const opener = line.length <= LONGEST && line.match(OPENER);
    parent = !opener ? -1 : line.includes(":") ? opener[1].length : indent;
    return false;
  });
}

function span(kind, ...content) {
  const element = document.createElement("i");
  element.className = "y-" + kind;
  element.append(...content);
  return element;
}

const text = (string) => span("string", ...string.split(PLACEHOLDER).map((part, i) => (i % 2 ? span("slot", part) : part)));

// colour returns the pieces of a line, whose text together is the line's.
export function colour(line, inBlock) {
  if (line.length > LONGEST) return [line];
  if (inBlock) return [text(line)];
  const pieces = [];
  let end = 0;
  for (const { 0: token, index, groups } of line.matchAll(TOKEN)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    pieces.push(line.slice(end, index), kind === "string" ? text(token) : span(kind, token));
    end = index + token.length;
  }
  return [...pieces, line.slice(end)];
}
