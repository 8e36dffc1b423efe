// Turns the checker's types into the probe's. A type that may hold itself goes by a name.
'use strict';

/** @typedef {import('typescript').Type} Type */
/** @typedef {import('typescript').Symbol} TsSymbol */

/** @typedef {string | Record<string, unknown>} Node The host's `Type` has the same tags. */

/** Past these, a type is taken for any value. Generic types can unfold without end. */
const [MOST_DEPTH, MOST_NAMES] = [7, 3000];

const [MOST_CHOICES, MOST_FIELDS] = [40, 80];

const LISTS = ['Array', 'ReadonlyArray', 'Iterable', 'ArrayLike'];

/** Those for which one of Node's readable streams will do. */
const STREAMS = ['Stream', 'ReadableStream', 'AsyncIterable'];

/** The classes that hold values of another type, with the name that the probe knows each by. */
const HOLDERS = new Map([
  ...['Set', 'Map', 'Promise'].map((name) => /** @type {const} */ ([name, name])),
  ['ReadonlySet', 'Set'],
  ['ReadonlyMap', 'Map'],
  ['PromiseLike', 'Promise'],
]);

const CHILD = { oneOf: ['text', 'element'] };
const MARKUP = { oneOf: ['text', 'text', 'element', { list: CHILD }] };

/** Of the hundreds of props that a component may take over from a tag, those that tests pass. */
const OF_TAGS =
  /^(children|className|disabled|placeholder|value|defaultValue|checked|on(Click|Change|Blur|Focus|KeyDown))$/;

/** @param {TsSymbol} prop */
const isOfTag = ({ declarations = [] }) =>
  declarations.length > 0 &&
  declarations.every((one) => one.getSourceFile().fileName.includes('/@types/react/'));

class Graph {
  /** @type {Record<string, Node>} */
  named = {};
  /** @type {Map<string, object[]>} By name, the methods of objects that only a call gives. */
  methods = new Map();
  /** @type {Record<string, unknown[]>} Of those that are only methods: what each is called, and its export. */
  labels = {};
  /** @type {Map<Type, string>} */
  names = new Map();
  /** @type {Set<Type>} */
  results = new Set();

  /**
   * @param {typeof import('typescript')} ts
   * @param {import('typescript').Program} program
   * @param {(symbol: TsSymbol) => [string, string] | null} exporter
   */
  constructor(ts, program, exporter) {
    this.ts = ts;
    this.checker = program.getTypeChecker();
    this.exporter = exporter;
  }

  /**
   * @param {import('typescript').Signature} signature
   * @param {number} depth How many calls lead to it.
   */
  form(signature, depth = 0) {
    const { ts, checker } = this;
    /** @param {import('typescript').Declaration | undefined} node TypeScript infers, and a comment may be silent. */
    const isStated = (node) =>
      !node || !(node.flags & ts.NodeFlags.JavaScriptFile) || Boolean(ts.getJSDocType(node));
    const parameters = signature.parameters.flatMap((symbol) => {
      const node = /** @type {import('typescript').ParameterDeclaration | undefined} */ (
        symbol.valueDeclaration
      );
      const isParameter = node !== undefined && ts.isParameter(node);
      // The checker adds one for a function that reads `arguments`.
      if (!node && symbol.name === 'args') return [];
      const type = isStated(node) ? this.node(checker.getTypeOfSymbol(symbol), 0) : 'any';
      const rest = isParameter && ts.isRestParameter(node);
      const optional = isParameter && checker.isOptionalParameter(node) && isStated(node);
      const name = /^__\d+$/.test(symbol.name) ? 'options' : symbol.name;
      return [{ name, type: rest ? (Object(type).list ?? 'any') : type, optional, rest }];
    });
    const [result, { declaration }] = [signature.getReturnType(), signature];
    const inComment = declaration && declaration.flags & ts.NodeFlags.JavaScriptFile;
    const isPrimitive =
      result.flags & (ts.TypeFlags.String | ts.TypeFlags.Number | ts.TypeFlags.Boolean);
    const isPromised = isPrimitive && (!inComment || ts.getJSDocReturnType(declaration));
    if (depth < 2) this.noteMethods(checker.getAwaitedType(result) ?? result, depth);
    const awaited =
      result.symbol?.name === 'Promise' && !inComment && checker.getAwaitedType(result);
    return {
      parameters,
      result: isPromised ? this.node(result, 0) : 'any',
      promised: awaited && depth !== 1 ? this.node(awaited, MOST_DEPTH - 3) : undefined,
    };
  }

  /**
   * @param {Type} type Of what a hook gives.
   * @param {string} path
   * @returns {[string, object[]][]} The overloads of each function in it, by the keys that lead there.
   */
  actions(type, path = '') {
    const own = type.getCallSignatures().map((one) => this.form(one, 2));
    const isBundle = type.flags & this.ts.TypeFlags.Object && !this.isForeign(type);
    const members = isBundle && !path.includes('.') ? type.getProperties() : [];
    const inner = members
      .filter((one) => !this.checker.isTupleType(type) || /^\d/.test(one.name))
      .slice(0, MOST_FIELDS)
      .flatMap((one) =>
        this.actions(this.checker.getTypeOfSymbol(one), path ? `${path}.${one.name}` : one.name),
      );
    return own.length > 0 ? [[path, own], ...inner] : inner;
  }

  /** @type {(type: Type, depth: number) => void} */
  noteMethods(type, depth) {
    if (this.results.has(type) || this.results.size > MOST_NAMES || this.isForeign(type)) return;
    this.results.add(type);
    if (!(type.flags & (this.ts.TypeFlags.Object | this.ts.TypeFlags.Intersection))) return;
    for (const member of type.getProperties().slice(0, MOST_FIELDS)) {
      const known = this.methods.get(member.name) ?? [];
      for (const one of this.checker.getTypeOfSymbol(member).getCallSignatures())
        if (known.length < 4)
          this.methods.set(member.name, (known.push(this.form(one, depth + 1)), known));
    }
  }

  /** @param {Type} type Whether Node, the language or a dependency declares it by name. */
  isForeign({ symbol }) {
    const isNamed = symbol?.flags & (this.ts.SymbolFlags.Class | this.ts.SymbolFlags.Interface);
    const files = symbol?.declarations?.map((one) => one.getSourceFile().fileName) ?? [];
    const isBuiltIn = (/** @type {string} */ file) =>
      /\/node_modules\/(typescript|@types\/node|undici-types)\//.test(file);
    return Boolean(isNamed) && files.some(isBuiltIn);
  }

  /** @type {(type: Type, depth: number) => Node} */
  node(type, depth) {
    const {
      checker,
      ts: { TypeFlags: is },
    } = this;
    const { flags } = type;
    if (depth > MOST_DEPTH) return 'any';
    if (type.aliasSymbol?.name === 'ReactNode') return MARKUP;
    if (flags & is.Boolean) return 'bool';
    if (flags & is.BooleanLiteral) return { exactly: checker.typeToString(type) === 'true' };
    if (type.isUnion()) return this.union(type.types, depth);
    if (type.isStringLiteral() || type.isNumberLiteral()) return this.literal(type);
    if (flags & is.StringLike) return 'text';
    if (flags & is.NumberLike) return 'number';
    if (flags & is.Null) return { exactly: null };
    if (flags & is.VoidLike) return 'undefined';
    if (flags & is.BigIntLike) return { named: 'BigInt' };
    if (flags & is.ESSymbolLike) return { named: 'Symbol' };
    if (flags & is.NonPrimitive) return { record: [] };
    if (flags & is.Index) return 'text';
    if (flags & is.Instantiable) {
      const limit = checker.getBaseConstraintOfType(type);
      return limit && limit !== type ? this.node(limit, depth + 1) : 'any';
    }
    // The fields of `string & { brand: 'id' }` are for the compiler alone.
    const plain =
      type.isIntersection() &&
      type.types.find((one) => one.flags & (is.StringLike | is.NumberLike));
    if (plain) return this.node(plain, depth);
    return flags & (is.Object | is.Intersection) ? this.object(type, depth) : 'any';
  }

  /** @type {(types: Type[], depth: number) => Node} */
  union(types, depth) {
    const all = types.slice(0, MOST_CHOICES).map((one) => this.node(one, depth));
    const truths = all.filter((one) => typeof Object(one).exactly === 'boolean');
    const choices =
      truths.length < 2 ? all : ['bool', ...all.filter((one) => !truths.includes(one))];
    const isWhole = types.length <= MOST_CHOICES || all.every((one) => typeof one !== 'string');
    return choices.includes('any') || !isWhole ? 'any' : { oneOf: choices };
  }

  /** @param {import('typescript').StringLiteralType | import('typescript').NumberLiteralType} type */
  literal({ value, symbol, flags }) {
    const exactly = typeof value === 'string' ? value.toWellFormed() : value;
    const owner = flags & this.ts.TypeFlags.EnumLiteral && symbol.valueDeclaration;
    const declaration = owner && (this.ts.isEnumMember(owner) ? owner.parent : owner);
    if (!declaration || !this.ts.isEnumDeclaration(declaration)) return { exactly };
    const whole = this.checker.getSymbolAtLocation(declaration.name);
    const isErased =
      declaration.getSourceFile().isDeclarationFile &&
      Number(whole?.flags) & this.ts.SymbolFlags.ConstEnum;
    const from = whole && !isErased && this.exporter(whole);
    const key = declaration.members.find(
      (one) => this.checker.getConstantValue(one) === value,
    )?.name;
    return from && key && 'text' in key ? { member: [...from, key.text, exactly] } : { exactly };
  }

  /** @type {(type: Type, depth: number) => Node} */
  object(type, depth) {
    const { checker, ts } = this;
    const [name, inner] = [
      type.symbol?.name ?? '',
      (/** @type {Type} */ one) => this.node(one, depth + 1),
    ];
    const given = () =>
      'target' in type ? checker.getTypeArguments(/** @type {any} */ (type)) : [];
    if (checker.isTupleType(type)) {
      const { hasRestElement, fixedLength } = Object(type).target;
      const items = given().map(inner);
      return hasRestElement ? { list: { oneOf: items } } : { tuple: items.slice(0, fixedLength) };
    }
    const [call] = type.getCallSignatures();
    if (call) return this.callback(call, depth);
    if (name === 'Function') return 'function';
    if (['type', 'props', 'key'].every((one) => type.getProperty(one))) return 'element';
    if (/^(HTML\w*)?Element$/.test(name) && this.isForeign(type)) return { named: 'HTMLElement' };
    const isMethod = (/** @type {TsSymbol} */ one) =>
      one.flags & ts.SymbolFlags.Method && !(one.flags & ts.SymbolFlags.Optional);
    if (this.isForeign(type)) {
      const [first = 'any', second = 'any'] = given().slice(0, 2).map(inner);
      const holder = HOLDERS.get(name);
      if (LISTS.includes(name)) return { list: first };
      if (holder === 'Promise') return { holding: [holder, first] };
      if (holder)
        return {
          holding: [holder, { list: holder === 'Map' ? { tuple: [first, second] } : first }],
        };
      if (STREAMS.includes(name)) return { named: 'Readable' };
      if (name === 'Object') return { record: [] };
      if (['String', 'Number'].includes(name)) return name === 'String' ? 'text' : 'number';
      if (name === 'Error' || type.getProperties().some(isMethod)) return { named: name };
    }
    if (type.getConstructSignatures().length > 0) return { named: 'Class' };
    if (type.symbol?.flags & ts.SymbolFlags.Class) return { named: name };
    const [properties, values] = [
      type.getProperties(),
      type.getStringIndexType() ?? type.getNumberIndexType(),
    ];
    if (values && properties.length === 0) return { dictionary: inner(values) };
    return this.record(type, properties, depth);
  }

  /** @type {(call: import('typescript').Signature, depth: number) => Node} */
  callback(call, depth) {
    const last = call.declaration?.parameters.at(-1);
    const arity = last && this.ts.isRestParameter(last) ? MOST_FIELDS : call.parameters.length;
    const result = this.node(call.getReturnType(), depth + 2);
    const choices = /** @type {any[]} */ (Object(result).oneOf ?? [result]);
    const isNothing = (/** @type {any} */ one) =>
      one === 'undefined' || one.holding?.[1] === 'undefined';
    if (JSON.stringify(choices).includes('"element"')) return { callback: [arity, 'element'] };
    if (!choices.includes('undefined')) return { callback: [arity, result] };
    return { callback: [arity, choices.every(isNothing) ? 'undefined' : 'any'] };
  }

  /** @type {(symbol: TsSymbol, depth: number) => Node} A method, or what gives a promise, is the outside's. */
  member(symbol, depth) {
    const { Method, Optional } = this.ts.SymbolFlags;
    const type = this.checker.getTypeOfSymbol(symbol);
    const result = symbol.flags & Optional ? null : type.getCallSignatures()[0]?.getReturnType();
    const isMethod = result && (symbol.flags & Method || result.symbol?.name === 'Promise');
    return isMethod ? { method: this.node(result, depth) } : this.node(type, depth);
  }

  /** @type {(type: Type, properties: TsSymbol[], depth: number) => Node} */
  record(type, properties, depth) {
    if (!this.names.has(type)) {
      if (this.names.size >= MOST_NAMES) return 'any';
      const name = `#${this.names.size}`;
      this.names.set(type, name);
      const isOptional = (/** @type {TsSymbol} */ one) =>
        Boolean(one.flags & this.ts.SymbolFlags.Optional);
      const written = properties.filter(
        (one) => !one.name.startsWith('__@') && one.name.isWellFormed(),
      );
      const fields = written
        .filter((one) => !isOptional(one) || !isOfTag(one) || OF_TAGS.test(one.name))
        .filter((one, at) => at < MOST_FIELDS || !isOptional(one))
        .map((one) => [one.name, this.member(one, depth + 1), isOptional(one)]);
      // A field that may have any name has an empty one.
      const others = type.getStringIndexType();
      if (others) fields.push(['', this.node(others, depth + 1), true]);
      this.named[name] = { record: fields };
      const symbol = type.aliasSymbol ?? type.symbol;
      const isGeneric = type.aliasTypeArguments ?? Object(type).typeArguments?.length;
      const isFake = fields.length > 0 && fields.every(([, one]) => Object(one).method);
      if (isFake && symbol && /^[A-Z]\w*$/.test(symbol.name))
        this.labels[name] = [symbol.name, isGeneric ? null : this.exporter(symbol)];
    }
    return { named: this.names.get(type) };
  }
}

module.exports = { Graph };
