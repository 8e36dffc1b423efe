// Gathers the answers to a batch, since to send one costs about as much as to run a program.
'use strict';

const { send } = require('../channel.js');

const { uptime } = process;

/** In seconds. The host takes a longer silence for a hang. */
const MOST_DELAY = 0.05;

class Outbox {
  /** @type {unknown[]} */
  answers = [];
  since = uptime();

  /** @param {boolean} isCareful Whether each goes at once, so that the host knows what ends a worker. */
  constructor(isCareful) {
    this.isCareful = isCareful;
  }

  /** @param {unknown} answer */
  add(answer) {
    this.answers.push(answer);
    if (this.isCareful || uptime() - this.since > MOST_DELAY) this.flush();
  }

  flush() {
    if (this.answers.length > 0) send({ answers: this.answers.splice(0) });
    this.since = uptime();
  }
}

module.exports = { Outbox };
