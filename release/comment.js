// Keeps one comment on a pull request up to date with a review's summary.
'use strict';

const fs = require('node:fs');

const { GITHUB_API_URL, GITHUB_REPOSITORY, INPUT_PATH, INPUT_TOKEN, PULL_REQUEST, REPORTS } =
  process.env;

/** Each package that a workflow reviews has a comment of its own. */
const MARK = `<!-- testwright review ${Buffer.from(INPUT_PATH ?? '.').toString('hex')} -->`;

const PAGE_SIZE = 100;
const LONGEST = 65_000;

/** @type {(method: string, path: string, body?: object) => Promise<any>} */
async function ask(method, path, body) {
  const response = await fetch(`${GITHUB_API_URL}/repos/${GITHUB_REPOSITORY}/issues/${path}`, {
    method,
    headers: { authorization: `Bearer ${INPUT_TOKEN}`, accept: 'application/vnd.github+json' },
    body: body && JSON.stringify(body),
  });
  if (!response.ok) throw new Error(`GitHub answered ${response.status}`);
  return response.json();
}

/** Anyone can write the mark, so a comment counts only if an app, or the token's owner, wrote it. */
async function findOwn() {
  const headers = { authorization: `Bearer ${INPUT_TOKEN}` };
  /** @type {any} An app's token has no user, and gets an error. */
  const user = await (await fetch(`${GITHUB_API_URL}/user`, { headers })).json();
  for (let page = 1; ; page++) {
    /** @type {{id: number, body: string, user: {login: string, type: string}}[]} */
    const all = await ask('GET', `${PULL_REQUEST}/comments?per_page=${PAGE_SIZE}&page=${page}`);
    const own = all.find(
      (one) =>
        one.body.startsWith(MARK) &&
        (user.login ? one.user.login === user.login : one.user.type === 'Bot'),
    );
    if (own || all.length < PAGE_SIZE) return own;
  }
}

async function main() {
  const file = `${REPORTS}/markdown-summary/summary.md`;
  // The comment of an earlier push must not pass for this one's.
  const summary = fs.existsSync(file)
    ? fs.readFileSync(file, 'utf8')
    : "The review could not be made; see the job's log.";
  const [own, body] = [await findOwn(), `${MARK}\n${summary}`.slice(0, LONGEST)];
  await (own
    ? ask('PATCH', `comments/${own.id}`, { body })
    : ask('POST', `${PULL_REQUEST}/comments`, { body }));
}

// A fork's pull request has no right to write, and still gets the summary and the annotations.
main().catch((error) =>
  console.log(
    `::warning::No comment was made: ${error.message}. The job needs \`pull-requests: write\`.`,
  ),
);
