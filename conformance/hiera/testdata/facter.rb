# Stands in for Facter, which would ask the metadata services of clouds. Every fact comes from machine.json.
require 'json'

module Facter
  FROM_FILE = JSON.parse(File.read(File.join(__dir__, 'machine.json'))).freeze

  class << self
    def value(name)
      FROM_FILE.dig(*name.to_s.split('.'))
    end

    def to_hash
      FROM_FILE.dup
    end

    %i[add clear reset search search_external].each { |name| define_method(name) { |*| nil } }
  end
end
