<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>example</groupId>
  <artifactId>tokenize</artifactId>
  <version>1</version>

  <properties>
    <maven.compiler.source>11</maven.compiler.source>
    <maven.compiler.target>11</maven.compiler.target>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <tensorflow.version>1.1.0</tensorflow.version>
  </properties>

  <repositories>
    <repository>
      <id>oplink</id>
      <url>file:///${project.basedir}/../../dist/maven</url>
    </repository>
  </repositories>

  <dependencies>
    <dependency>
      <groupId>org.tensorflow</groupId>
      <artifactId>tensorflow-core-api</artifactId>
      <version>${tensorflow.version}</version>
    </dependency>
    <dependency>
      <groupId>org.tensorflow</groupId>
      <artifactId>tensorflow-core-native</artifactId>
      <version>${tensorflow.version}</version>
      <classifier>windows-x86_64</classifier>
    </dependency>
    <dependency>
      <groupId>org.tensorflow</groupId>
      <artifactId>tensorflow-core-native</artifactId>
      <version>${tensorflow.version}</version>
      <classifier>linux-x86_64</classifier>
    </dependency>
    <!-- The range takes whatever you have built. In your project, paste the exact version. -->
    <dependency>
      <groupId>oplink</groupId>
      <artifactId>tensorflow-text-tfjava-1.1.0-for-80328a</artifactId>
      <version>[2.18.1,2.18.2)</version>
    </dependency>
  </dependencies>

  <build>
    <finalName>tokenize</finalName>
    <plugins>
      <!-- Optional: it makes one jar of the application and its dependencies. -->
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <version>3.6.0</version>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
                  <mainClass>Tokenize</mainClass>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
