# Reads one question a line, and answers each with Puppet's own lookup, in an environment of its own.
# With code, the answer is the value that the code leaves in $result.
$LOAD_PATH.unshift(__dir__)
require 'facter'
abort 'the real Facter was loaded' unless defined?(Facter::FROM_FILE)
require 'json'
require 'puppet'
require 'tmpdir'

Dir.mktmpdir do |home|
  Puppet.initialize_settings(%w[confdir codedir vardir logdir rundir].map { |name| "--#{name}=#{home}" })
  Puppet::Util::Log.level = :crit
  $stdin.each_line do |line|
    question = JSON.parse(line)
    dir = question['dir']
    answer = begin
      Puppet[:code] = question['code'] || 'undef'
      codedir = File.basename(File.dirname(dir)) == 'environments' ? File.dirname(dir, 2) : home
      Puppet[:codedir] = codedir
      Puppet[:environmentpath] = File.dirname(dir)
      Puppet.settings.clear_environment_settings(File.basename(dir))
      loader = Puppet::Environments::Directories.new(File.dirname(dir), [File.join(codedir, 'modules')])
      environment = Puppet.override(environments: loader) { loader.get!(File.basename(dir)) }
      Puppet.override(environments: loader, current_environment: environment) do
        facts = Puppet::Node::Facts.new('node', JSON.parse(File.read(File.join(dir, 'facts.json'))))
        node = Puppet::Node.new('node', environment: environment)
        node.fact_merge(facts)
        node.trusted_data = Puppet::Context::TrustedInformation.local(node).to_h
        compiler = Puppet::Parser::Compiler.new(node)
        result = nil
        compiler.compile do |catalog|
          scope = compiler.topscope
          invocation = Puppet::Pops::Lookup::Invocation.new(scope, {}, {})
          value = question['code'] ? scope['result'] : Puppet::Pops::Lookup.lookup(question['key'], nil, :missing, true, nil, invocation)
          result = value == :missing ? { undefined: true } : { value: value }
          catalog
        end
        result
      end
    rescue StandardError => e
      { error: e.message }
    end
    puts JSON.generate(answer)
  end
end
