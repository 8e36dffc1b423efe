'use strict';

const DAY = 24 * 60 * 60 * 1000;

/** @typedef {{url: string, createdAt: number}} Link */

/**
 * @typedef {object} Store
 * @property {(slug: string) => Promise<Link | undefined>} find
 * @property {(slug: string, link: Link) => Promise<void>} save
 */

/**
 * A link lasts for a week.
 * @param {Link} link
 */
function isExpired(link) {
  return Date.now() - link.createdAt >= 7 * DAY;
}

/**
 * Stores a link, and gives its short address.
 * @param {Store} store
 * @param {string} slug
 * @param {string} url
 */
async function shorten(store, slug, url) {
  if (await store.find(slug)) throw new Error(`${slug} is taken`);
  await store.save(slug, { url, createdAt: Date.now() });
  return `/go/${slug}`;
}

/**
 * Asks a scanner whether an address is safe to visit.
 * @param {string} url
 */
async function isSafe(url) {
  const response = await fetch(`https://scanner.example.com/check?url=${encodeURIComponent(url)}`);
  if (!response.ok) throw new Error(`the scanner answered ${response.status}`);
  const report = /** @type {{verdict: string}} */ (await response.json());
  return report.verdict === 'clean';
}

function homeUrl() {
  return process.env.HOME_URL ?? 'http://localhost:3000';
}

module.exports = { isExpired, shorten, isSafe, homeUrl };
