// The errors that the client throws. They have the same names and codes as the Python client's.

/** @import { Problem } from "./index.js" */

export class CeeloError extends Error {
  /** @param {string} code @param {string} detail @param {unknown} [cause] */
  constructor(code, detail, cause) {
    super(detail, cause === undefined ? {} : { cause });
    this.code = code;
    this.detail = detail;
  }
}

/** The server refused the request and did nothing. `problem` is the whole error response. */
export class Refused extends CeeloError {
  name = "Refused";

  /** @param {Problem} problem */
  constructor(problem) {
    super(problem.code, problem.detail);
    this.status = problem.status;
    this.problem = problem;
  }
}

/** The server did not respond in time. To learn whether a command ran, repeat it with `key`. */
export class Unreachable extends CeeloError {
  name = "Unreachable";

  /** @param {string} detail @param {string | undefined} key @param {unknown} cause */
  constructor(detail, key, cause) {
    super("unreachable", detail, cause);
    this.key = key;
  }
}

/** The client refused to sign in a sealed match, and sent nothing. `code` says why. */
export class NotSigned extends CeeloError {
  name = "NotSigned";

  /**
   * @param {"false_table" | "already_signed" | "no_secret"} code @param {string} detail
   * @param {number} [amount] For `already_signed`, the only amount that can be sent.
   */
  constructor(code, detail, amount) {
    super(code, detail);
    this.amount = amount;
  }
}

/** A check found a fault in the match's event with this `version`. */
export class Damaged extends CeeloError {
  name = "Damaged";

  /** @param {number} version @param {string} fault */
  constructor(version, fault) {
    super("damaged", `Version ${version}: ${fault}.`);
    this.version = version;
    this.fault = fault;
  }
}

/** A URL, an argument, a vault or a response cannot be used. */
export class Unusable extends CeeloError {
  name = "Unusable";

  /** @param {string} detail @param {unknown} [cause] */
  constructor(detail, cause) {
    super("unusable", detail, cause);
  }
}

/** @param {string} reason */
export const falseTable = (reason) => new NotSigned("false_table", `Nothing was signed, since the server is at fault: ${reason}`);
