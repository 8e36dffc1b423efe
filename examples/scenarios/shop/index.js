'use strict';

module.exports = { ...require('./price'), ...require('./label') };
